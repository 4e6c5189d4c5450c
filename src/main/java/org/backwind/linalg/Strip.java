package org.backwind.linalg;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** The rows {@code [top, bottom)} of a matrix, and the columns that matter in them. */
record Strip(int top, int bottom, int[] columns) {
  /** The height of the lowest strip: four vector registers of floats. */
  static final int BLOCK = 64;

  private static final int MOST_BLOCKS = 16;

  /** What it costs to pick out a column, in multiplications, and to start on a strip. */
  private static final int PICK = 32;

  private static final int START = 1500;

  int height() {
    return bottom - top;
  }

  /**
   * Cuts a matrix into the strips that are cheapest to multiply by.
   *
   * @param negligible the sum of the squares of the entries that may be left out
   */
  static List<Strip> cover(Matrix matrix, double negligible) {
    double[][] squares = squares(matrix);
    double least = negligible > 0 ? threshold(squares, negligible) : 0;
    BitSet[] used = new BitSet[squares.length];
    // The cheapest cover of the blocks before each one, and where its last strip starts.
    double[] costs = new double[used.length + 1];
    int[] starts = new int[costs.length];
    for (int end = 1; end < costs.length; end++) {
      used[end - 1] = above(least, squares[end - 1]);
      costs[end] = Double.POSITIVE_INFINITY;
      BitSet union = new BitSet();
      for (int start = end - 1; start >= Math.max(0, end - MOST_BLOCKS); start--) {
        union.or(used[start]);
        double cost = costs[start] + union.cardinality() * ((end - start) * BLOCK + PICK) + START;
        if (cost < costs[end]) {
          costs[end] = cost;
          starts[end] = start;
        }
      }
    }
    List<Strip> strips = new ArrayList<>();
    for (int end = used.length; end > 0; end = starts[end]) {
      BitSet union = new BitSet();
      Arrays.stream(used, starts[end], end).forEach(union::or);
      if (!union.isEmpty()) {
        int bottom = Math.min(matrix.rows(), end * BLOCK);
        strips.add(0, new Strip(starts[end] * BLOCK, bottom, union.stream().toArray()));
      }
    }
    return strips;
  }

  private static BitSet above(double least, double[] values) {
    BitSet above = new BitSet(values.length);
    for (int j = 0; j < values.length; j++) {
      above.set(j, !(values[j] <= least));
    }
    return above;
  }

  /** For each block of rows, the sum of squares of each column. */
  private static double[][] squares(Matrix matrix) {
    double[][] squares = new double[Tiled.pieces(matrix.rows(), BLOCK)][matrix.columns()];
    double[] row = new double[matrix.columns()];
    for (int i = 0; i < matrix.rows(); i++) {
      matrix.getRow(i, row);
      Vectors.addSquares(row, squares[i / BLOCK]);
    }
    return squares;
  }

  /** The greatest of the values that add up to no more than a sum. */
  private static double threshold(double[][] values, double sum) {
    double[] small =
        Arrays.stream(values)
            .flatMapToDouble(Arrays::stream)
            .filter(v -> v > 0 && v < sum)
            .toArray();
    Arrays.sort(small);
    double left = sum;
    for (double value : small) {
      left -= value;
      if (left < 0) {
        return Math.nextDown(value);
      }
    }
    return small.length == 0 ? 0 : small[small.length - 1];
  }
}
