package org.backwind.inference.summary;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Workspace;
import org.backwind.model.Correlation;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.gaussian.Factors;
import org.backwind.model.gaussian.Kronecker;
import org.backwind.model.simulation.Points;
import org.backwind.model.simulation.PriorValues;

/**
 * How one variable's prior acts on the draws. The pull B⁻¹·(x − xₐ) is the derivative of the log
 * prior by its mean, so the covariance of any f with it is the derivative of f's posterior mean by
 * the prior mean. That gives the averaging kernel I − Cov(x, pull) with no further solve. A
 * lognormal is taken in logs, and other families are tilted exponentially. All arrays are draw ×
 * element.
 *
 * @param state x, or its log
 * @param centre xₐ, given each draw's parents
 * @param logs whether the state is the log
 * @param fixed the elements whose prior sd is zero, which the data cannot move
 */
record PriorPull(
    int size, double[] state, double[] centre, double[] pull, boolean logs, int[] fixed) {
  /** Inverting one factor of a correlation may take this many. */
  private static final double MOST_OPERATIONS = 1e12;

  private static final int VALUES_PER_TASK = 1 << 14;

  static PriorPull of(Variable variable, Points draws, Marginals marginals) {
    Prior prior = variable.prior();
    int size = variable.size();
    double[] x = draws.evaluate(variable.reference());
    if (prior.family() == Family.FLAT && (prior.lower() == null || prior.upper() == null)) {
      return new PriorPull(size, x, new double[x.length], new double[x.length], false, new int[0]);
    }
    boolean logs = prior.family() == Family.LOGNORMAL && !prior.truncated();
    boolean gaussian = logs || (prior.family() == Family.NORMAL && !prior.truncated());
    PriorValues values = new PriorValues(prior, draws);
    Moments moments = gaussian ? Moments.missing(size) : marginals.prior(variable.reference());
    double[] state = logs ? new double[x.length] : x;
    double[] centre = new double[x.length];
    double[] sd = new double[x.length];
    double[] pull = new double[x.length];
    Parallel.forRanges(
        draws.count(),
        1 + VALUES_PER_TASK / size,
        (from, to) -> {
          for (int draw = from, k = from * size; draw < to; draw++) {
            for (int i = 0; i < size; i++, k++) {
              if (logs) {
                state[k] = Math.log(x[k]);
              }
              centre[k] = gaussian ? values.parameter(0, draw, i) : moments.mean()[i];
              sd[k] = gaussian ? values.parameter(1, draw, i) : moments.sd()[i];
              pull[k] = (state[k] - centre[k]) / sd[k];
            }
          }
        });
    Correlation correlation = prior.correlation();
    if (correlation != null) {
      decorrelate(correlation, values, size, pull);
    }
    for (int k = 0; k < pull.length; k++) {
      pull[k] /= sd[k];
    }
    int[] fixed = variable.fixedElements();
    for (int at = 0; correlation == null && at < x.length; at += size) {
      for (int i : fixed) {
        pull[at + i] = 0;
        if (logs) {
          state[at + i] = 0;
          centre[at + i] = 0;
        }
      }
    }
    return new PriorPull(size, state, centre, pull, logs, fixed);
  }

  /** The operations that inverting a variable's correlation takes for so many draws. */
  static double operations(Variable variable, int draws) {
    Correlation correlation = variable.prior().correlation();
    return correlation == null
        ? 0
        : (WeightedVariance.fixed(correlation) ? 1 : draws)
            * correlation.factors().stream()
                .filter(factor -> !(factor instanceof Correlation.Identity))
                .mapToDouble(factor -> Math.pow(factor.size(), 3))
                .sum();
  }

  /** z ← C⁻¹·z for each draw, or NaN if C is singular. */
  private static void decorrelate(
      Correlation correlation, PriorValues values, int size, double[] z) {
    int count = z.length / size;
    int batch = values.fixedLengths() ? count : 1;
    try (Matrix rows = Matrix.of(count, size, z)) {
      for (int first = 0; first < count; first += batch) {
        double[] lengths = Factors.lengths(correlation, values.lengths(first));
        Matrix part = rows.rows(first, first + batch);
        if (!Workspace.scoped(() -> solve(correlation, lengths, part))) {
          Arrays.fill(z, Double.NaN);
          return;
        }
      }
      rows.read(0, count, z);
    }
  }

  private static boolean solve(Correlation correlation, double[] lengths, Matrix rows) {
    List<Correlation.Factor> inverses = new ArrayList<>();
    for (Correlation.Factor factor : correlation.factors()) {
      if (factor instanceof Correlation.Identity) {
        inverses.add(factor);
        continue;
      }
      if (Math.pow(factor.size(), 3) > MOST_OPERATIONS) {
        return false;
      }
      Matrix matrix = Factors.matrix(factor, lengths[inverses.size()]);
      if (!Cholesky.factor(matrix)) {
        return false;
      }
      Cholesky.invertProduct(matrix);
      inverses.add(new Correlation.Given(matrix));
    }
    Kronecker.of(new Correlation(inverses)).apply(rows);
    return true;
  }

  /** The trace of this variable's block of the averaging kernel. */
  double dofs() {
    double[] meanState = Moments.mean(state, size);
    double sum = 0;
    for (int at = 0; at < state.length; at += size) {
      for (int i = 0; i < size; i++) {
        sum += (state[at + i] - meanState[i]) * pull[at + i];
      }
    }
    return size - fixed.length - sum / (state.length / size - 1);
  }

  /** (x̂ − xₐ)ᵀ·B⁻¹·(x̂ − xₐ). */
  double cost() {
    double[] meanState = Moments.mean(state, size);
    double[] meanCentre = Moments.mean(centre, size);
    double[] meanPull = Moments.mean(pull, size);
    double cost = 0;
    for (int i = 0; i < size; i++) {
      cost += (meanState[i] - meanCentre[i]) * meanPull[i];
    }
    return cost;
  }

  /** For each draw, the derivative of the log prior by the log of a factor on all its means. */
  double[] byScale() {
    double[] score = new double[state.length / size];
    for (int draw = 0; draw < score.length; draw++) {
      double sum = 0;
      for (int k = draw * size; k < (draw + 1) * size; k++) {
        sum += logs ? pull[k] : pull[k] * centre[k];
      }
      score[draw] = sum;
    }
    return score;
  }
}
