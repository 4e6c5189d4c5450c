package org.backwind.linalg;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * An order of the columns of a sparse A that keeps Aᵀ·A near its diagonal: reverse Cuthill–McKee,
 * walking through A's rows so that the product is not formed. Columns that very many rows see go
 * last.
 */
final class BandOrder {
  /** A column is crowded if it has this many times the entries of the median column. */
  private static final int CROWDED = 10;

  private final SparseMatrix rows;
  private final SparseMatrix columns;
  private final int most;

  private BandOrder(SparseMatrix rows, SparseMatrix columns) {
    this.rows = rows;
    this.columns = columns;
    most =
        CROWDED
            * Math.max(
                2,
                IntStream.range(0, columns.rows())
                    .map(this::count)
                    .sorted()
                    .toArray()[columns.rows() / 2]);
  }

  /** The column in each place, given A and its transpose. */
  static int[] of(SparseMatrix rows, SparseMatrix columns) {
    BandOrder order = new BandOrder(rows, columns);
    // A walk ends far from where it began, so the second one starts at one end of the band.
    int[] walk = order.walk(order.walk(IntStream.range(0, columns.rows()).toArray()));
    return IntStream.concat(
            Arrays.stream(walk), IntStream.range(0, columns.rows()).filter(order::crowded))
        .toArray();
  }

  /**
   * The rows of A, first those that share a column with the most other rows, which are the
   * likeliest to tie distant columns together. Empty if finding them would rival a dense
   * factorisation.
   */
  static int[] farthestReaching(SparseMatrix rows) {
    BandOrder order = new BandOrder(rows, rows.transpose());
    int n = rows.columns();
    double work =
        IntStream.range(0, n)
            .filter(j -> !order.crowded(j))
            .mapToDouble(j -> Math.pow(order.count(j), 2))
            .sum();
    if (50 * Products.SPARSE_PENALTY * work > Math.pow(n, 3)) {
      return new int[0];
    }
    int[] reach = new int[rows.rows()];
    int[] lastMet = new int[rows.rows()];
    Arrays.fill(lastMet, -1);
    SparseMatrix columns = order.columns;
    for (int i = 0; i < reach.length; i++) {
      Parallel.checkCancelled();
      for (int a = rows.start(i); a < rows.start(i + 1); a++) {
        int j = rows.column(a);
        for (int b = columns.start(j); !order.crowded(j) && b < columns.start(j + 1); b++) {
          reach[i] += lastMet[columns.column(b)] == i ? 0 : 1;
          lastMet[columns.column(b)] = i;
        }
      }
    }
    return IntStream.range(0, reach.length)
        .boxed()
        .sorted(Comparator.comparingInt(i -> -reach[i]))
        .mapToInt(i -> i)
        .toArray();
  }

  /** Breadth first from each start that has not been reached yet, and then reversed. */
  private int[] walk(int[] starts) {
    boolean[] columnSeen = new boolean[columns.rows()];
    boolean[] rowSeen = new boolean[rows.rows()];
    int[] queue = new int[columns.rows()];
    int size = 0;
    int head = 0;
    for (int start : starts) {
      if (!columnSeen[start] && !crowded(start)) {
        columnSeen[start] = true;
        queue[size++] = start;
      }
      for (; head < size; head++) {
        for (int a = columns.start(queue[head]); a < columns.start(queue[head] + 1); a++) {
          int row = columns.column(a);
          for (int b = rows.start(row); !rowSeen[row] && b < rows.start(row + 1); b++) {
            int column = rows.column(b);
            if (!columnSeen[column] && !crowded(column)) {
              columnSeen[column] = true;
              queue[size++] = column;
            }
          }
          rowSeen[row] = true;
        }
      }
    }
    int last = size - 1;
    return IntStream.rangeClosed(0, last).map(k -> queue[last - k]).toArray();
  }

  private int count(int column) {
    return columns.start(column + 1) - columns.start(column);
  }

  private boolean crowded(int column) {
    return count(column) > most;
  }
}
