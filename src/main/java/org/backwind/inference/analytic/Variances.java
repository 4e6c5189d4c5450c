package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.Products;
import org.backwind.linalg.SparseMatrix;
import org.jspecify.annotations.Nullable;

/** The variances of many linear functions, by the cheapest route that keeps their digits. */
final class Variances {
  private static final int FEW_ROWS = 64;
  private static final long MOST_SHARED_VALUES = 1 << 26;

  /**
   * A sum of variances and covariances that is this much smaller than its terms has lost digits.
   */
  static final double CANCELLED = 1e-3;

  private Variances() {}

  /** For the leading columns of a source, one block of rows at a time. */
  static double[] streamed(MatrixSource rows, int width, Spread spread) {
    double[] variance = new double[rows.rows()];
    Products.stream(
        rows,
        (block, from, to) ->
            System.arraycopy(
                spread.variance(block.columns(0, width)), 0, variance, from, to - from));
    return variance;
  }

  /**
   * From the marginal variances, where each row has one element of its own and at most a few that
   * all rows share, as has a variable with a nested mean. Otherwise null.
   */
  static double @Nullable [] fromMarginals(SparseMatrix rows, Spread spread) {
    int[] own = ownEntries(rows);
    BitSet others = new BitSet();
    for (int i = 0; i < own.length; i++) {
      for (int entry = rows.start(i); entry < rows.start(i + 1); entry++) {
        if (entry != own[i]) {
          others.set(rows.column(entry));
        }
      }
    }
    int[] shared = others.stream().toArray();
    boolean few = rows.rows() > FEW_ROWS && shared.length < rows.rows() / 4;
    if (shared.length > 0
        && !(few && (long) shared.length * rows.columns() <= MOST_SHARED_VALUES)) {
      return null;
    }
    double[] marginal = spread.marginalVariances();
    double[] variance = new double[own.length];
    double[] terms = new double[own.length];
    try (Matrix units = Matrix.of(SparseMatrix.selector(shared, rows.columns()));
        Matrix cross = shared.length == 0 ? units : spread.covarianceTimes(units)) {
      for (int i = 0; i < own.length; i++) {
        for (int a = rows.start(i); a < rows.start(i + 1); a++) {
          terms[i] += rows.value(a) * rows.value(a) * marginal[rows.column(a)];
          int among = a == own[i] ? -1 : Arrays.binarySearch(shared, rows.column(a));
          for (int b = rows.start(i); among >= 0 && b < rows.start(i + 1); b++) {
            double times = b == a ? 0 : b == own[i] ? 2 : 1;
            variance[i] += times * rows.value(a) * rows.value(b) * cross.get(among, rows.column(b));
          }
        }
        variance[i] += terms[i];
      }
    }
    recompute(variance, i -> variance[i] < CANCELLED * terms[i], rows, spread);
    return variance;
  }

  /** Replaces the doubtful variances by those of {@link Spread#variance}, which does not cancel. */
  static void recompute(
      double[] variance, IntPredicate doubtful, SparseMatrix rows, Spread spread) {
    int[] picks = IntStream.range(0, variance.length).filter(doubtful).toArray();
    if (picks.length > 0) {
      double[] exact = streamed(rows.select(picks), rows.columns(), spread);
      for (int k = 0; k < picks.length; k++) {
        variance[picks[k]] = exact[k];
      }
    }
  }

  /** For each row, the entry whose column the fewest rows use. */
  private static int[] ownEntries(SparseMatrix rows) {
    int[] uses = new int[rows.columns()];
    for (int entry = 0; entry < rows.entries(); entry++) {
      uses[rows.column(entry)]++;
    }
    int[] own = new int[rows.rows()];
    for (int i = 0; i < own.length; i++) {
      own[i] = rows.start(i);
      for (int entry = own[i]; entry < rows.start(i + 1); entry++) {
        own[i] = uses[rows.column(entry)] < uses[rows.column(own[i])] ? entry : own[i];
      }
    }
    return own;
  }
}
