package org.backwind.inference.summary;

import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.SparseMatrix;
import org.backwind.model.Correlation;
import org.backwind.model.Prior;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.gaussian.Factors;
import org.backwind.model.gaussian.Kronecker;
import org.jspecify.annotations.Nullable;

/** The prior variance of weighted sums of one variable's elements, given the elements' sds. */
final class WeightedVariance {
  /** A country weighs few of a grid's cells, so its pairs cost less than the whole correlation. */
  private static final double MOST_PAIRS = 4e7;

  private static final long MOST_DENSE_WEIGHTS = 1 << 24;

  private WeightedVariance() {}

  static boolean fixed(Correlation correlation) {
    return correlation.lengths().stream().allMatch(Constant.class::isInstance);
  }

  static double[] independent(SparseMatrix weights, double[] sd) {
    double[] variance = new double[weights.rows()];
    for (int row = 0; row < variance.length; row++) {
      for (int e = weights.start(row); e < weights.start(row + 1); e++) {
        double term = weights.value(e) * sd[weights.column(e)];
        variance[row] += term * term;
      }
    }
    return variance;
  }

  /** Null if a length is inferred, or it would cost too much. */
  static double @Nullable [] correlated(SparseMatrix weights, double[] sd, Prior prior) {
    Correlation correlation = Objects.requireNonNull(prior.correlation());
    if (!fixed(correlation)) {
      return null;
    }
    double[] lengths =
        correlation.lengths().stream().mapToDouble(l -> ((Constant) l).at(0)).toArray();
    Constant logSd =
        prior.family() == Family.LOGNORMAL ? (Constant) prior.parameters().get(1) : null;
    double pairs =
        IntStream.range(0, weights.rows())
            .mapToDouble(row -> Math.pow(weights.start(row + 1) - weights.start(row), 2))
            .sum();
    if (pairs <= MOST_PAIRS) {
      double[] variance = new double[weights.rows()];
      double[] byFactor = Factors.lengths(correlation, lengths);
      Parallel.forEach(
          variance.length,
          row ->
              variance[row] = byPairs(weights, row, sd, logSd, new Entries(correlation, byFactor)));
      return variance;
    }
    if (logSd != null || (long) weights.rows() * weights.columns() > MOST_DENSE_WEIGHTS) {
      return null;
    }
    try (Matrix scaled = Matrix.of(weights);
        Matrix applied = Matrix.of(weights);
        Kronecker matrix = Kronecker.of(correlation, lengths)) {
      scaled.scaleColumns(sd);
      applied.assign(scaled);
      matrix.apply(applied);
      return IntStream.range(0, weights.rows())
          .mapToDouble(i -> Blas.dot(scaled, i, applied, i))
          .toArray();
    }
  }

  /**
   * Lognormals whose logs correlate at ρ correlate at (e^(ρσσ′) − 1) / √((e^σ² − 1)(e^σ′² − 1)).
   */
  private static double byPairs(
      SparseMatrix weights, int row, double[] sd, @Nullable Constant logSd, Entries correlation) {
    int[] entries = IntStream.range(weights.start(row), weights.start(row + 1)).toArray();
    double[] terms = new double[entries.length];
    double sum = 0;
    for (int a = 0; a < entries.length; a++) {
      int i = weights.column(entries[a]);
      double spread = logSd == null ? 1 : Math.sqrt(Math.expm1(logSd.at(i) * logSd.at(i)));
      terms[a] = weights.value(entries[a]) * sd[i] / spread;
      correlation.selectRow(i);
      for (int b = 0; b <= a; b++) {
        int j = weights.column(entries[b]);
        double rho = correlation.at(j);
        double shared = logSd == null ? rho : Math.expm1(rho * logSd.at(i) * logSd.at(j));
        sum += (a == b ? 1 : 2) * terms[a] * terms[b] * shared;
      }
    }
    return Math.max(0, sum);
  }

  /** Single entries of a Kronecker product, a row at a time. */
  private static final class Entries {
    private final List<Correlation.Factor> factors;
    private final double[] lengths;
    private final int[] rows;
    private final double[][] given;

    Entries(Correlation correlation, double[] lengths) {
      factors = correlation.factors();
      this.lengths = lengths;
      rows = new int[factors.size()];
      given = factors.stream().map(factor -> new double[factor.size()]).toArray(double[][]::new);
    }

    void selectRow(int row) {
      for (int f = rows.length - 1, rest = row; f >= 0; rest /= given[f--].length) {
        rows[f] = rest % given[f].length;
        if (factors.get(f) instanceof Correlation.Given matrix) {
          matrix.matrix().read(rows[f], 1, given[f]);
        }
      }
    }

    double at(int column) {
      double product = 1;
      for (int f = rows.length - 1, rest = column; f >= 0; rest /= given[f--].length) {
        int j = rest % given[f].length;
        if (j != rows[f]) {
          product *=
              factors.get(f) instanceof Correlation.Kernel kernel
                  ? kernel.shape().correlation(kernel.distance(rows[f], j) / lengths[f])
                  : given[f][j];
        }
      }
      return product;
    }
  }
}
