package org.backwind.model.simulation;

import org.backwind.linalg.Matrix;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Products;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.Workspace;

/** A matrix times vectors in the heap, which like the results are laid out one after another. */
public final class HeapProducts {
  private static final int ENTRIES_PER_TASK = 1 << 17;

  /** With so few entries for each column, copying the vectors off the heap would cost the most. */
  private static final int FEW_ENTRIES = 4;

  private HeapProducts() {}

  public static double[] of(MatrixSource matrix, double[] vectors) {
    int count = vectors.length / matrix.columns();
    SparseMatrix sparse =
        matrix instanceof SparseMatrix || matrix.rows() <= Math.max(FEW_ENTRIES, count)
            ? SparseMatrix.ifAtMost(matrix, (long) FEW_ENTRIES * matrix.columns())
            : null;
    if (sparse != null) {
      return inPlace(sparse, vectors, count);
    }
    return Workspace.scoped(
        () -> Products.times(matrix, Matrix.of(count, matrix.columns(), vectors)).toArray());
  }

  /** The multiplications for each vector. */
  public static long cost(MatrixSource matrix) {
    return matrix instanceof SparseMatrix sparse
        ? sparse.entries()
        : (long) matrix.rows() * matrix.columns();
  }

  private static double[] inPlace(SparseMatrix matrix, double[] vectors, int count) {
    double[] results = new double[Math.multiplyExact(count, matrix.rows())];
    Parallel.forRanges(
        count,
        1 + ENTRIES_PER_TASK / (1 + matrix.entries()),
        (from, to) -> {
          for (int v = from; v < to; v++) {
            int start = v * matrix.columns();
            for (int row = 0; row < matrix.rows(); row++) {
              results[v * matrix.rows() + row] = matrix.dot(row, vectors, start);
            }
          }
        });
    return results;
  }
}
