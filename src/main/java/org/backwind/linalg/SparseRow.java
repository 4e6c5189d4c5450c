package org.backwind.linalg;

import java.util.Arrays;

/** A reusable sum of sparse rows. Its entries are in the order in which they were first touched. */
public final class SparseRow {
  private final int[] columns;
  private final double[] values;

  /** For each column, 1 + its entry. It covers the first {@code indexed} entries alone. */
  private final int[] places;

  private int indexed;
  private int size;

  public SparseRow(int width) {
    columns = new int[width];
    values = new double[width];
    places = new int[width];
  }

  public int size() {
    return size;
  }

  public int column(int entry) {
    return columns[entry];
  }

  public double value(int entry) {
    return values[entry];
  }

  /** The value in a column, touched or not. */
  public double at(int column) {
    int place = place(column);
    return place == 0 ? 0 : values[place - 1];
  }

  public void add(int column, double value) {
    int place = place(column);
    if (place == 0) {
      columns[size] = column;
      values[size++] = value;
    } else {
      values[place - 1] += value;
    }
  }

  /** Adds a multiple of one row of a matrix. */
  public void add(double factor, SparseMatrix matrix, int row) {
    for (int entry = matrix.start(row); entry < matrix.start(row + 1); entry++) {
      add(matrix.column(entry), factor * matrix.value(entry));
    }
  }

  /** Adds the nonzero entries of one row of a matrix, some columns further on. */
  public void addShifted(SparseMatrix matrix, int row, int shift) {
    int entry = matrix.start(row);
    int end = matrix.start(row + 1);
    if (size == 0) {
      // While the columns ascend, none can be here already.
      int count = 0;
      for (int last = -1; entry < end && matrix.column(entry) > last; entry++) {
        last = matrix.column(entry);
        if (matrix.value(entry) != 0) {
          columns[count] = shift + last;
          values[count++] = matrix.value(entry);
        }
      }
      size = count;
    }
    for (; entry < end; entry++) {
      if (matrix.value(entry) != 0) {
        add(shift + matrix.column(entry), matrix.value(entry));
      }
    }
  }

  public void clear() {
    while (indexed > 0) {
      places[columns[--indexed]] = 0;
    }
    size = 0;
  }

  /** The columns that have been touched, in ascending order. */
  int[] sortedColumns() {
    int[] sorted = Arrays.copyOf(columns, size);
    Arrays.sort(sorted);
    return sorted;
  }

  private int place(int column) {
    for (; indexed < size; indexed++) {
      places[columns[indexed]] = indexed + 1;
    }
    return places[column];
  }
}
