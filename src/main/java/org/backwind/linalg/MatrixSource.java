package org.backwind.linalg;

import org.jspecify.annotations.Nullable;

/**
 * A matrix that is read by blocks of rows, from any number of threads, and may not fit in memory.
 */
public interface MatrixSource {
  int rows();

  int columns();

  /** Copies {@code rowCount} rows, row after row, to the start of {@code into}. */
  void read(int firstRow, int rowCount, double[] into);

  /** Equal only for sources with equal content, so that it can key a cache; null if unknown. */
  default @Nullable String fingerprint() {
    return null;
  }

  /** A view of values that are laid out row after row. */
  static MatrixSource of(int rows, int columns, double[] values) {
    return new MatrixSource() {
      @Override
      public int rows() {
        return rows;
      }

      @Override
      public int columns() {
        return columns;
      }

      @Override
      public void read(int firstRow, int rowCount, double[] into) {
        System.arraycopy(values, firstRow * columns, into, 0, rowCount * columns);
      }
    };
  }
}
