package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.function.Supplier;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.RowBlocks;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.Workspace;
import org.backwind.model.gaussian.Affine;

/**
 * One block of a {@link Design}: sensitivity · source(x).
 *
 * @param given the sensitivity as the job has it
 * @param matrix the same, or a sparse copy; asking for it may read the whole matrix once
 * @param offset where the source lies in x if it is a plain run of x, else −1
 */
record Term(MatrixSource given, Supplier<MatrixSource> matrix, Affine source, int offset) {
  private static final int SAMPLED_ROWS = 16;
  private static final long LEAST_VALUES_TO_COMPRESS = 100_000;

  static Term of(MatrixSource sensitivity, Affine source) {
    return new Term(
        sensitivity,
        Workspace.lazy(() -> compressed(sensitivity)),
        source,
        source.slope().identityOffset());
  }

  Term with(Affine other) {
    return new Term(given, matrix, other, other.slope().identityOffset());
  }

  /**
   * The most entries that a sparse copy may have. A wide matrix is read many times, so it gains
   * more from one than a tall matrix, which is read once.
   */
  static long sparseEntries(MatrixSource matrix) {
    long values = (long) matrix.rows() * matrix.columns();
    if (values < LEAST_VALUES_TO_COMPRESS) {
      return 0;
    }
    return matrix.rows() < matrix.columns()
        ? Math.min(values / 8, 100_000_000)
        : Math.min(values / 20, 20_000_000);
  }

  boolean sparse() {
    return matrix.get() instanceof SparseMatrix;
  }

  /** The number of entries that a pass over the matrix meets. */
  double entries() {
    return entries(matrix.get());
  }

  static double entries(MatrixSource matrix) {
    return matrix instanceof SparseMatrix sparse
        ? sparse.entries()
        : (double) matrix.rows() * matrix.columns();
  }

  /** sensitivity · source(x) for every row. */
  double[] at(double[] x) {
    double[] vector = source.at(x);
    double[] values = new double[given.rows()];
    if (Arrays.stream(vector).allMatch(value -> value == 0)) {
      return values;
    } else if (matrix.get() instanceof SparseMatrix sparse) {
      return sparse.times(vector);
    }
    RowBlocks.forEach(
        given,
        0,
        values.length,
        (first, count, block) -> {
          for (int i = 0; i < count; i++) {
            values[first + i] = dot(block, i * vector.length, vector);
          }
        });
    return values;
  }

  static double dot(double[] block, int from, double[] vector) {
    double sum = 0;
    for (int j = 0; j < vector.length; j++) {
      sum += block[from + j] * vector[j];
    }
    return sum;
  }

  private static MatrixSource compressed(MatrixSource matrix) {
    long limit = sparseEntries(matrix);
    if (limit == 0 || matrix instanceof SparseMatrix) {
      return matrix;
    }
    double[] row = new double[matrix.columns()];
    long found = 0;
    for (long sample = 0; sample < SAMPLED_ROWS; sample++) {
      matrix.read((int) (sample * matrix.rows() / SAMPLED_ROWS), 1, row);
      found += Arrays.stream(row).filter(value -> value != 0).count();
    }
    SparseMatrix sparse =
        found * matrix.rows() / SAMPLED_ROWS > 2 * limit
            ? null
            : SparseMatrix.ifAtMost(matrix, limit);
    return sparse == null ? matrix : sparse;
  }
}
