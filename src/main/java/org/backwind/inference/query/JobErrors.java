package org.backwind.inference.query;

import java.util.Arrays;
import org.apache.commons.rng.UniformRandomProvider;
import org.backwind.inference.diagnostics.NormalScores;
import org.backwind.inference.diagnostics.Ordering;
import org.backwind.inference.summary.Marginals;
import org.backwind.inference.summary.Moments;
import org.backwind.inference.summary.NormalVector;
import org.backwind.linalg.Parallel;
import org.backwind.model.distribution.StandardNormal;
import org.backwind.model.expression.Expression;

/** Turns standard normal noise into draws of one job's terms. All arrays are point × element. */
final class JobErrors {
  private JobErrors() {}

  /**
   * A normal posterior is matched exactly. Any other keeps its marginals and the correlation of its
   * normal scores (a Gaussian copula).
   *
   * @param together whether the correlations between the elements matter
   * @param centred whether to leave out the mean of a normal posterior
   */
  static double[] fromNoise(
      Marginals job, Expression terms, double[] noise, boolean together, boolean centred) {
    int size = terms.size();
    if (job.normal(terms)) {
      Moments moments = job.posterior(terms);
      double[] z = together ? NormalVector.correlate(noise, job.covariance(terms), size) : noise;
      double[] values = new double[z.length];
      double[] mean = centred ? new double[size] : moments.mean();
      Arrays.setAll(values, k -> mean[k % size] + moments.sd()[k % size] * z[k]);
      return values;
    }
    double[] draws = job.sample(terms);
    int count = draws.length / size;
    Ordering[] marginals = new Ordering[size];
    double[] scores = new double[draws.length];
    boolean[] defined = new boolean[size];
    Parallel.forEach(
        size,
        i -> {
          double[] column = new double[count];
          Arrays.setAll(column, draw -> draws[draw * size + i]);
          defined[i] = Arrays.stream(column).allMatch(Double::isFinite);
          marginals[i] = Ordering.of(defined[i] ? column : new double[count]);
          NormalScores.write(marginals[i], column);
          for (int draw = 0; draw < count; draw++) {
            scores[draw * size + i] = column[draw];
          }
        });
    double[] z =
        together ? NormalVector.correlate(noise, Marginals.covariance(scores, size), size) : noise;
    double[] values = new double[z.length];
    for (int k = 0; k < z.length; k++) {
      // A draw itself and not a value between two, which a discrete term could not take.
      int rank = (int) Math.min(count - 1, count * Math.exp(StandardNormal.logCdf(z[k])));
      values[k] = defined[k % size] ? marginals[k % size].sorted()[rank] : Double.NaN;
    }
    return values;
  }

  /** A job that is tied to no other keeps its joint draws, picked at random. */
  static double[] resampled(
      Marginals job, Expression terms, int count, UniformRandomProvider random) {
    int size = terms.size();
    double[] draws = job.sample(terms);
    double[] values = new double[count * size];
    for (int point = 0; point < count; point++) {
      System.arraycopy(
          draws, random.nextInt(draws.length / size) * size, values, point * size, size);
    }
    return values;
  }
}
