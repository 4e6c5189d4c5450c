package org.backwind.model.simulation;

import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.SparseMatrix;

/** A matrix times many vectors, which like the results are laid out one after another. */
public final class Products {
  private static final int BLOCK_VALUES = 1 << 17;
  private static final int LEAST_BLOCK_ROWS = 32;
  private static final int BLOCKS_PER_TASK = 4;

  /** With so few entries for each column, copying the vectors off the heap would cost the most. */
  private static final int FEW_ENTRIES = 4;

  private Products() {}

  public static double[] of(MatrixSource matrix, double[] vectors) {
    int count = vectors.length / matrix.columns();
    double[] results = new double[Math.multiplyExact(count, matrix.rows())];
    SparseMatrix sparse =
        matrix instanceof SparseMatrix given
            ? given
            : count > LEAST_BLOCK_ROWS || matrix.rows() <= FEW_ENTRIES
                ? SparseMatrix.ifAtMost(matrix, (long) FEW_ENTRIES * matrix.columns())
                : null;
    if (sparse != null) {
      sparse(sparse, vectors, count, results);
    } else {
      dense(matrix, vectors, count, results);
    }
    return results;
  }

  /** The multiplications for each vector. */
  public static long cost(MatrixSource matrix) {
    return matrix instanceof SparseMatrix sparse
        ? sparse.entries()
        : (long) matrix.rows() * matrix.columns();
  }

  private static void sparse(SparseMatrix matrix, double[] vectors, int count, double[] results) {
    Parallel.forRanges(
        count,
        1 + BLOCK_VALUES / (1 + matrix.entries()),
        (from, to) -> {
          for (int v = from; v < to; v++) {
            int start = v * matrix.columns();
            for (int row = 0; row < matrix.rows(); row++) {
              double sum = 0;
              for (int e = matrix.start(row), end = matrix.start(row + 1); e < end; e++) {
                sum += matrix.value(e) * vectors[start + matrix.column(e)];
              }
              results[v * matrix.rows() + row] = sum;
            }
          }
        });
  }

  private static void dense(MatrixSource matrix, double[] vectors, int count, double[] results) {
    int rows = matrix.rows();
    int height = Math.min(rows, Math.max(LEAST_BLOCK_ROWS, BLOCK_VALUES / matrix.columns()));
    try (Matrix x = Matrix.of(count, matrix.columns(), vectors)) {
      Parallel.forRanges(
          rows,
          height * BLOCKS_PER_TASK,
          (from, to) -> {
            try (Matrix block = Matrix.zeros(height, matrix.columns());
                Matrix product = Matrix.zeros(count, height)) {
              for (int first = from; first < to; first += height) {
                Parallel.checkCancelled();
                Matrix part = block.rows(0, Math.min(height, to - first));
                Matrix result = product.columns(0, part.rows());
                part.load(matrix, first);
                Blas.gemm(1, x, part.t(), 0, result);
                for (int v = 0; v < count; v++) {
                  result.getRow(v, results, v * rows + first);
                }
              }
            }
          });
    }
  }
}
