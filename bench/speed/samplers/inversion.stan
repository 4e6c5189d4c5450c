// The model of speed/model.py for any job. The bases lie in one vector, in the order
// lognormal, normal, truncated normal, uniform, gamma. A position of 0 means "none".
data {
  int m;
  int logs, normals, truncateds, uniforms, gammas;
  vector[logs + normals + truncateds + uniforms + gammas] centre, scale;
  vector[truncateds] least;
  vector[gammas] shape;
  int spreads;
  array[spreads] int spread_of, spread_by;
  int scaling, others;
  array[scaling] int scaling_columns;
  array[others] int other_columns;
  matrix[m, scaling] scaling_matrix;
  matrix[m, others] other_matrix;
  vector[m] y, background, noise;
  int has_sigma, has_offset, freedom, timescale;
  array[m * has_sigma] int sigma_at;
  array[m * has_offset] int offset_at;
  int scaled_by;  // 0 constant, 1 modelled, 2 observed
  real least_sd;
  array[timescale ? m : 0] int order;
  vector[timescale ? m : 0] gap;
}
transformed data {
  vector[m] noise_sd = sqrt(noise);
}
parameters {
  vector[logs + normals] z;
  vector<lower=least>[truncateds] t;
  vector<lower=0, upper=1>[uniforms] u;
  vector<lower=0>[gammas] g;
}
model {
  vector[size(centre)] departure = scale .* append_row(append_row(z, t), append_row(u, g));
  departure[1:logs] = centre[1:logs] .* expm1(departure[1:logs]);
  if (spreads) {
    departure[spread_of] = departure[spread_of] .* (centre[spread_by] + departure[spread_by]);
  }
  vector[size(centre)] value = centre + departure;
  z ~ std_normal();
  t ~ std_normal();
  g ~ gamma(shape, 1);

  vector[m] signal = scaling ? background + scaling_matrix * departure[scaling_columns] : background;
  vector[m] excess = others ? y - other_matrix * departure[other_columns] : y;
  if (has_offset) {
    excess -= value[offset_at];
  }
  if (!has_sigma) {
    if (freedom) {
      excess ~ student_t(value[freedom], signal, noise_sd);
    } else {
      excess ~ normal(signal, noise_sd);
    }
  } else {
    vector[m] error = value[sigma_at];
    if (scaled_by) {
      error .*= scaled_by == 1 ? signal : excess;
    }
    if (timescale) {
      vector[m] decay = exp(-gap / value[timescale]);
      vector[m] innovation, spread;
      real state = 0;
      real p = 1;
      for (k in 1:m) {
        int i = order[k];
        real e = abs(error[i]);
        state *= decay[k];
        p = 1 + square(decay[k]) * (p - 1);
        innovation[k] = excess[i] - signal[i] - e * state;
        spread[k] = square(e) * p + noise[i];
        state += p * e * innovation[k] / spread[k];
        p *= noise[i] / spread[k];
      }
      innovation ~ normal(0, sqrt(spread));
    } else {
      vector[m] total_sd = sqrt(noise + square(error));
      if (least_sd > 0) {
        total_sd = fmax(total_sd, least_sd);
      }
      if (freedom) {
        excess ~ student_t(value[freedom], signal, total_sd);
      } else {
        excess ~ normal(signal, total_sd);
      }
    }
  }
}
