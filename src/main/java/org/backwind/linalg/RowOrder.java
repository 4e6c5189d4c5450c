package org.backwind.linalg;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Brings together the rows of a matrix that have their large entries in the same columns, such as
 * the observations of one tower in one wind, so that {@link Panels} can skip the other columns. It
 * halves the rows again and again along the leading principal component of their patterns.
 */
public final class RowOrder {
  /** An entry counts if its square is this share of the mean square in its column. */
  private static final double LARGE = 1e-4;

  private static final int POWER_STEPS = 2;

  /** The height of the highest strip. */
  private static final int BLOCK = 32;

  /** Rows that use no more columns than this in all have nothing to gain. */
  private static final int NARROW = 8;

  private final int columns;

  /** For each row, a bit for each column. */
  private final long[][] patterns;

  private final int[] order;

  private RowOrder(Matrix matrix) {
    columns = matrix.columns();
    double[] least = matrix.t().rowSquares();
    Vectors.scale(LARGE / matrix.rows(), least);
    patterns = new long[matrix.rows()][Tiled.pieces(columns, Long.SIZE)];
    Parallel.forRanges(
        matrix.rows(),
        1024,
        (from, to) -> {
          double[] row = new double[columns];
          for (int i = from; i < to; i++) {
            matrix.getRow(i, row);
            long[] pattern = patterns[i];
            for (int j = 0; j < columns; j++) {
              pattern[j >> 6] |= Double.doubleToRawLongBits(least[j] - row[j] * row[j]) >>> 63 << j;
            }
          }
        });
    order = IntStream.range(0, matrix.rows()).toArray();
  }

  /**
   * Reorders a matrix's rows, and returns where each came from.
   *
   * @param groups a number for each row. Where the order makes no difference, rows go by it.
   */
  public static int[] arrange(Matrix matrix, int[] groups) {
    RowOrder rows = new RowOrder(matrix);
    rows.split(0, matrix.rows(), groups);
    double[] held = new double[matrix.columns()];
    double[] moved = new double[matrix.columns()];
    boolean[] placed = new boolean[matrix.rows()];
    for (int first = 0; first < placed.length; first++) {
      matrix.getRow(first, held);
      for (int i = first; !placed[i]; i = rows.order[i]) {
        matrix.getRow(rows.order[i], moved);
        matrix.putRow(i, rows.order[i] == first ? held : moved);
        placed[i] = true;
      }
    }
    return rows.order;
  }

  private void split(int from, int to, int[] groups) {
    int count = to - from;
    float[] scores = new float[count];
    Arrays.fill(scores, 1f / count);
    double[] mean = weighted(from, scores);
    if (count <= BLOCK || Arrays.stream(mean).filter(share -> share > 0).count() <= NARROW) {
      for (int k = 0; k < count; k++) {
        scores[k] = groups[order[from + k]];
      }
      sort(from, scores);
      return;
    }
    for (int k = 0; k < count; k++) {
      scores[k] = k % 61 + k * 61f / count;
    }
    for (int step = 0; step < POWER_STEPS; step++) {
      double total = 0;
      for (float score : scores) {
        total += score;
      }
      double[] direction = weighted(from, scores);
      Vectors.addScaled(-total, mean, direction);
      Vectors.scale(1 / (1 + Math.sqrt(Vectors.dot(direction, direction))), direction);
      for (int k = 0; k < count; k++) {
        scores[k] = (float) dot(patterns[order[from + k]], direction);
      }
    }
    sort(from, scores);
    int[] bounds = {from, from + Tiled.pieces(count, 2 * BLOCK) * BLOCK, to};
    Parallel.forEach(2, half -> split(bounds[half], bounds[half + 1], groups));
  }

  private static double dot(long[] pattern, double[] values) {
    double sum = 0;
    for (int word = 0; word < pattern.length; word++) {
      for (long bits = pattern[word]; bits != 0; bits &= bits - 1) {
        sum += values[word * Long.SIZE + Long.numberOfTrailingZeros(bits)];
      }
    }
    return sum;
  }

  /** The weighted sum of the patterns of some rows. */
  private double[] weighted(int from, float[] weights) {
    double[] sum = new double[columns];
    for (int k = 0; k < weights.length; k++) {
      long[] pattern = patterns[order[from + k]];
      for (int word = 0; word < pattern.length; word++) {
        for (long bits = pattern[word]; bits != 0; bits &= bits - 1) {
          sum[word * Long.SIZE + Long.numberOfTrailingZeros(bits)] += weights[k];
        }
      }
    }
    return sum;
  }

  private void sort(int from, float[] scores) {
    long[] keys = new long[scores.length];
    for (int k = 0; k < keys.length; k++) {
      int bits = Float.floatToIntBits(scores[k]);
      keys[k] = (long) (bits < 0 ? bits ^ Integer.MAX_VALUE : bits) << 32 | order[from + k];
    }
    Arrays.sort(keys);
    for (int k = 0; k < keys.length; k++) {
      order[from + k] = (int) keys[k];
    }
  }
}
