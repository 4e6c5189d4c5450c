package org.backwind.linalg;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.ObjIntConsumer;

/**
 * A matrix in strips of a few rows, each of which keeps only the columns that matter in it. A
 * product reads every kept entry once, in the order in which it is stored.
 */
final class Strips<A> {
  /** The entries from which the threads share the laying out. */
  private static final int SHARED_LAYOUT = 1 << 16;

  /** Without these, a double has its exponent and three bits. The last bin is infinity's. */
  private static final int TRAILING_BITS = 49;

  private static final int LAST_BIN = 0x7FF << 3;

  private final int rows;
  private final int height;
  private final int[] widths;
  private final List<Kernel.Strip<A>> strips;

  /**
   * @param order the rows of the matrix, as they are to follow one another
   * @param sizes from {@link #sizes}, in the same order
   * @param negligible the sum of the squares of the entries that may be left out
   */
  Strips(Kernel<A> kernel, Matrix matrix, int[] order, double[][] sizes, double negligible) {
    rows = order.length;
    height = kernel.height();
    widths = new int[sizes.length];
    strips = new ArrayList<>(Collections.nCopies(sizes.length, null));
    double least = negligible > 0 ? threshold(sizes, negligible) : 0;
    forEachStrip(
        matrix,
        order,
        height,
        (rows, s) -> {
          int[] columns = above(least, sizes[s]);
          widths[s] = columns.length;
          strips.set(s, kernel.strip(rows, columns));
        });
  }

  /** For each strip, the sum of squares of each column. */
  static double[][] sizes(Matrix matrix, int[] order, int height) {
    double[][] sizes = new double[Tiled.pieces(matrix.rows(), height)][matrix.columns()];
    forEachStrip(
        matrix,
        order,
        height,
        (rows, s) -> Arrays.stream(rows).forEach(row -> Vectors.addSquares(row, sizes[s])));
    return sizes;
  }

  /** Rows of zeros fill the last strip. */
  private static void forEachStrip(
      Matrix matrix, int[] order, int height, ObjIntConsumer<double[][]> action) {
    int count = Tiled.pieces(matrix.rows(), height);
    boolean shared = (long) matrix.rows() * matrix.columns() >= SHARED_LAYOUT;
    Parallel.forRanges(
        count,
        Math.max(1, Tiled.pieces(count, shared ? Parallel.threads() : 1)),
        (from, to) -> {
          double[][] rows = new double[height][matrix.columns()];
          for (int s = from; s < to; s++) {
            Parallel.checkCancelled();
            for (int i = 0; i < height; i++) {
              if (s * height + i < order.length) {
                matrix.getRow(order[s * height + i], rows[i]);
              } else {
                Arrays.fill(rows[i], 0);
              }
            }
            action.accept(rows, s);
          }
        });
  }

  private static int[] above(double least, double[] sizes) {
    int[] kept = new int[sizes.length];
    int count = 0;
    for (int j = 0; j < sizes.length; j++) {
      kept[count] = j;
      count += sizes[j] <= least ? 0 : 1;
    }
    return Arrays.copyOf(kept, count);
  }

  /**
   * A bound below which the values add up to no more than a sum. It is found to a few percent, by
   * the leading bits of the values, which order them as they do.
   */
  private static double threshold(double[][] values, double sum) {
    double[] totals = new double[1 << (Long.SIZE - TRAILING_BITS)];
    for (double[] some : values) {
      for (double value : some) {
        totals[(int) (Double.doubleToRawLongBits(value) >>> TRAILING_BITS)] += value;
      }
    }
    int bin = 0;
    for (double left = sum; bin < LAST_BIN && totals[bin] <= left; bin++) {
      left -= totals[bin];
    }
    return Math.max(0, Math.nextDown(Double.longBitsToDouble((long) bin << TRAILING_BITS)));
  }

  /** How many entries a product reads. */
  long entries() {
    return height * Arrays.stream(widths).asLongStream().sum();
  }

  /**
   * Sets each {@code y[lane]} to this times that lane of x, for a multiple of {@link Kernel#LANES}
   * lanes.
   *
   * @param tail has room for a strip in each lane, since the last strip may reach past y
   * @param tasks into how many the work is cut
   */
  void multiply(Operand<A> x, A[] y, A[] tail, int tasks) {
    int last = widths.length - 1;
    Parallel.forEach(
        tasks,
        task -> {
          for (int s = task; s <= last; s += tasks) {
            Kernel.Strip<A> strip = strips.get(s);
            for (int lane = 0; lane < y.length; lane += Kernel.LANES) {
              strip.multiply(x.group(lane), s < last ? y : tail, lane, s < last ? s * height : 0);
            }
          }
        });
    for (int lane = 0; rows > 0 && lane < y.length; lane++) {
      System.arraycopy(tail[lane], 0, y[lane], last * height, rows - last * height);
    }
  }
}
