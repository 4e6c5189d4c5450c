package org.backwind.inference.summary;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.SparseMatrix;
import org.backwind.model.Observations;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.simulation.HeapProducts;
import org.backwind.model.simulation.Points.Values;
import org.backwind.model.simulation.Prediction;

/**
 * The modelled values at the prior and posterior means, from one pass over the sensitivity.
 *
 * @param complete false if only evenly spaced runs of rows were read, and the others are NaN
 */
record Fit(Prediction prediction, boolean complete) {
  static final int PRIOR = 0;
  static final int POSTERIOR = 1;

  private static final int LONGEST_RUN = 64;

  static Fit of(Marginals marginals, Observations observations) {
    return within(Long.MAX_VALUE, marginals, observations);
  }

  /** Reads about so many of the sensitivity's entries at most. */
  static Fit within(long entries, Marginals marginals, Observations observations) {
    Prediction.Source means = expression -> means(marginals, expression);
    double share = (double) entries / entries(observations);
    if (share >= 1) {
      return new Fit(new Prediction(observations, 2, means, HeapProducts::of), true);
    }
    int rows = observations.rows();
    int kept = Math.max(1, (int) (share * rows));
    int run = Math.min(LONGEST_RUN, (int) Math.ceil(Math.sqrt(kept)));
    int runs = kept / run;
    int[] starts = IntStream.range(0, runs).map(k -> (int) ((long) k * rows / runs)).toArray();
    return new Fit(
        new Prediction(observations, 2, means, (h, x) -> productOfRuns(h, x, starts, run)), false);
  }

  static long entries(Observations observations) {
    return observations.terms().stream().mapToLong(t -> HeapProducts.cost(t.sensitivity())).sum();
  }

  /** An expression's prior mean and then its posterior mean. */
  static Values means(Marginals marginals, Expression expression) {
    int size = expression.size();
    if (expression instanceof Constant constant) {
      return new Values(constant.values(), size, true);
    }
    double[] both = Arrays.copyOf(marginals.priorMean(expression), 2 * size);
    System.arraycopy(marginals.mean(expression), 0, both, size, size);
    return new Values(both, size, false);
  }

  private static double[] productOfRuns(MatrixSource h, double[] vectors, int[] starts, int run) {
    if (h instanceof SparseMatrix) {
      return HeapProducts.of(h, vectors);
    }
    int count = vectors.length / h.columns();
    double[] results = Numbers.missing(count * h.rows());
    double[] block = new double[run * h.columns()];
    for (int start : starts) {
      h.read(start, run, block);
      double[] part = HeapProducts.of(MatrixSource.of(run, h.columns(), block), vectors);
      for (int v = 0; v < count; v++) {
        System.arraycopy(part, v * run, results, v * h.rows() + start, run);
      }
    }
    return results;
  }

  Observations observations() {
    return prediction.observations();
  }

  double prior(int row) {
    return prediction.modelled(PRIOR, row);
  }

  double posterior(int row) {
    return prediction.modelled(POSTERIOR, row);
  }

  double residual(int row) {
    return prediction.residual(POSTERIOR, row);
  }

  boolean[] used() {
    return used(observations());
  }

  static boolean[] used(Observations observations) {
    boolean[] used = new boolean[observations.rows()];
    Arrays.stream(observations.fittedRows()).forEach(row -> used[row] = true);
    return used;
  }
}
