package org.backwind.linalg;

import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The Cholesky factor of Aᵀ·A for a sparse A whose columns can be ordered into a band, as those of
 * a time series can. Each row of the factor is held from its first entry to the diagonal, since the
 * factorisation fills in nothing outside that envelope.
 */
final class Skyline implements InverseRoot {
  private static final int ROWS_PER_TASK = 64;

  /** The column of A in each place. */
  private final int[] order;

  private final int[] first;
  private final double[][] factor;
  private final double[] scale;

  private Skyline(int[] order, int[] first) {
    this.order = order;
    this.first = first;
    factor = new double[order.length][];
    scale = new double[order.length];
  }

  /** Null if a dense factor would be as quick, or Aᵀ·A is not positive definite. */
  static @Nullable Skyline ofGram(SparseMatrix a) {
    int n = a.columns();
    SparseMatrix columns = a.transpose();
    int[] order = BandOrder.of(a, columns);
    int[] place = new int[n];
    IntStream.range(0, n).forEach(k -> place[order[k]] = k);
    int[] first = IntStream.range(0, n).toArray();
    for (int i = 0; i < a.rows(); i++) {
      int least = n;
      for (int entry = a.start(i); entry < a.start(i + 1); entry++) {
        least = Math.min(least, place[a.column(entry)]);
      }
      for (int entry = a.start(i); entry < a.start(i + 1); entry++) {
        first[place[a.column(entry)]] = Math.min(first[place[a.column(entry)]], least);
      }
    }
    Skyline skyline = new Skyline(order, first);
    if (10 * Products.SPARSE_PENALTY * skyline.multiplications() > Math.pow(n, 3)) {
      return null;
    }
    skyline.fill(a, columns);
    return skyline.decompose() ? skyline : null;
  }

  /** As {@link Cholesky#condition}. */
  double condition() {
    return Cholesky.condition(
        scale,
        x -> {
          apply(x);
          applyTransposed(x);
        });
  }

  @Override
  public double logDeterminant() {
    return 2 * IntStream.range(0, order.length).mapToDouble(i -> Math.log(pivot(i))).sum();
  }

  @Override
  public void apply(Matrix vectors) {
    eachRow(
        vectors,
        (in, out) -> {
          for (int i = 0; i < order.length; i++) {
            out[i] = (in[order[i]] - dot(factor[i], 0, out, first[i], i - first[i])) / pivot(i);
          }
        });
  }

  @Override
  public void applyTransposed(Matrix vectors) {
    eachRow(
        vectors,
        (in, out) -> {
          for (int i = order.length - 1; i >= 0; i--) {
            double value = in[i] / pivot(i);
            out[order[i]] = value;
            for (int j = first[i]; j < i; j++) {
              in[j] -= value * factor[i][j - first[i]];
            }
          }
        });
  }

  /** Takahashi's recurrence gives the inverse Z within the envelope, from the last column back. */
  @Override
  public double[] inverseDiagonal() {
    int n = order.length;
    double[][] z =
        Arrays.stream(factor).map(row -> new double[row.length]).toArray(double[][]::new);
    double[] diagonal = new double[n];
    int[] below = new int[n];
    double[] column = new double[n];
    double[] sums = new double[n];
    int count = 0;
    for (int j = n - 1; j >= 0; j--) {
      Parallel.checkCancelled();
      int kept = 0;
      for (int k = 0; k < count; k++) {
        if (first[below[k]] <= j) {
          column[kept] = factor[below[k]][j - first[below[k]]] / pivot(j);
          sums[kept] = 0;
          below[kept++] = below[k];
        }
      }
      double own = 1 / (pivot(j) * pivot(j));
      for (int a = 0; a < kept; a++) {
        double[] row = z[below[a]];
        int from = first[below[a]];
        double sum = sums[a] + row[row.length - 1] * column[a];
        for (int b = a + 1; b < kept; b++) {
          sum += row[below[b] - from] * column[b];
          sums[b] += row[below[b] - from] * column[a];
        }
        row[j - from] = -sum;
        own += sum * column[a];
      }
      z[j][j - first[j]] = own;
      diagonal[order[j]] = own;
      below[kept] = j;
      count = kept + 1;
    }
    return diagonal;
  }

  /** The sum over the columns of the squared number of rows that reach them. */
  private double multiplications() {
    int[] starting = new int[first.length];
    Arrays.stream(first).forEach(j -> starting[j]++);
    double sum = 0;
    double reaching = 0;
    for (int rows : starting) {
      reaching += rows - 1;
      sum += reaching * reaching;
    }
    return sum;
  }

  private void fill(SparseMatrix a, SparseMatrix columns) {
    Parallel.forRanges(
        order.length,
        Math.max(ROWS_PER_TASK, order.length / ROWS_PER_TASK),
        (from, to) -> {
          double[] sum = new double[order.length];
          for (int i = from; i < to; i++) {
            for (int j = first[i]; j <= i; j++) {
              sum[order[j]] = 0;
            }
            columns.addRowOfProduct(order[i], a, sum);
            factor[i] =
                IntStream.rangeClosed(first[i], i).mapToDouble(j -> sum[order[j]]).toArray();
            scale[order[i]] = Math.sqrt(sum[order[i]]);
          }
        });
  }

  private boolean decompose() {
    for (int i = 0; i < order.length; i++) {
      Parallel.checkCancelled();
      double[] row = factor[i];
      for (int j = first[i]; j <= i; j++) {
        int from = Math.max(first[i], first[j]);
        double rest =
            row[j - first[i]] - dot(row, from - first[i], factor[j], from - first[j], j - from);
        row[j - first[i]] = j < i ? rest / pivot(j) : Math.sqrt(rest);
      }
      if (!(pivot(i) > 0 && Double.isFinite(pivot(i)))) {
        return false;
      }
    }
    return true;
  }

  private double pivot(int i) {
    return factor[i][i - first[i]];
  }

  /** Two sums, since one would wait for each addition in turn. */
  private static double dot(double[] x, int xFrom, double[] y, int yFrom, int length) {
    double even = length % 2 == 0 ? 0 : x[xFrom] * y[yFrom];
    double odd = 0;
    for (int k = length % 2; k < length; k += 2) {
      even += x[xFrom + k] * y[yFrom + k];
      odd += x[xFrom + k + 1] * y[yFrom + k + 1];
    }
    return even + odd;
  }

  private static void eachRow(Matrix vectors, BiConsumer<double[], double[]> solve) {
    Parallel.forRanges(
        vectors.rows(),
        ROWS_PER_TASK / 8,
        (from, to) -> {
          double[] out = new double[vectors.columns()];
          for (int v = from; v < to; v++) {
            solve.accept(vectors.getRow(v), out);
            vectors.putRow(v, out);
          }
        });
  }
}
