package org.backwind.formats;

import java.io.IOException;
import org.backwind.linalg.MatrixSource;

/** Walks a matrix in blocks of whole rows, so that a writer never holds all of it. */
final class RowBlocks {
  private static final int BLOCK_ELEMENTS = 1 << 18;

  /** Takes {@code rowCount} rows from the start of {@code values}. */
  @FunctionalInterface
  interface Visitor {
    void visit(int firstRow, int rowCount, double[] values) throws IOException;
  }

  private RowBlocks() {}

  static void forEach(MatrixSource matrix, Visitor visitor) throws IOException {
    int step = Math.max(1, Math.min(matrix.rows(), BLOCK_ELEMENTS / Math.max(1, matrix.columns())));
    double[] block = new double[step * matrix.columns()];
    for (int row = 0; row < matrix.rows(); row += step) {
      int rowCount = Math.min(step, matrix.rows() - row);
      matrix.read(row, rowCount, block);
      visitor.visit(row, rowCount, block);
    }
  }
}
