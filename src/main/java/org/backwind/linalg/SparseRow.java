package org.backwind.linalg;

import java.util.Arrays;

/** A reusable sum of sparse rows. Its entries are in the order in which they were first touched. */
public final class SparseRow {
  private final double[] values;
  private final boolean[] touched;
  private final int[] columns;
  private int size;

  public SparseRow(int width) {
    values = new double[width];
    touched = new boolean[width];
    columns = new int[width];
  }

  public int size() {
    return size;
  }

  public int column(int entry) {
    return columns[entry];
  }

  public double value(int entry) {
    return values[columns[entry]];
  }

  /** The value in a column, touched or not. */
  public double at(int column) {
    return values[column];
  }

  public void add(int column, double value) {
    if (!touched[column]) {
      touched[column] = true;
      columns[size++] = column;
    }
    values[column] += value;
  }

  /** Adds a multiple of one row of a matrix. */
  public void add(double factor, SparseMatrix matrix, int row) {
    for (int entry = matrix.start(row); entry < matrix.start(row + 1); entry++) {
      add(matrix.column(entry), factor * matrix.value(entry));
    }
  }

  public void clear() {
    for (int entry = 0; entry < size; entry++) {
      values[columns[entry]] = 0;
      touched[columns[entry]] = false;
    }
    size = 0;
  }

  void sort() {
    Arrays.sort(columns, 0, size);
  }
}
