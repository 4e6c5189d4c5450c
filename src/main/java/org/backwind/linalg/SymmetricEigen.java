package org.backwind.linalg;

import static org.bytedeco.openblas.global.openblas.LAPACK_COL_MAJOR;

import java.util.Arrays;
import org.bytedeco.openblas.global.openblas;

/**
 * The decomposition A = Vᵀ·diag(values)·V of a symmetric matrix.
 *
 * @param values in ascending order
 * @param vectors V, with one eigenvector in each row
 */
public record SymmetricEigen(double[] values, Matrix vectors) {
  /** Reads the lower triangle of a finite matrix, and leaves it as it is. */
  public static SymmetricEigen of(Matrix symmetric) {
    Blas.checkProduct(symmetric, symmetric, symmetric);
    Matrix vectors = symmetric.copy();
    try (Matrix values = Matrix.zeros(1, vectors.rows())) {
      int info =
          openblas.LAPACKE_dsyevd(
              LAPACK_COL_MAJOR,
              (byte) 'V',
              Cholesky.LOWER,
              vectors.rows(),
              vectors.pointer(),
              vectors.stride,
              values.pointer());
      if (info != 0) {
        throw new ArithmeticException("the eigenvalues were not found: dsyevd returned " + info);
      }
      return new SymmetricEigen(values.toArray(), vectors);
    }
  }

  /** The values above a bound, with a view of their vectors. */
  public SymmetricEigen above(double least) {
    double[] kept = Arrays.stream(values).filter(value -> value > least).toArray();
    return new SymmetricEigen(kept, vectors.rows(values.length - kept.length, values.length));
  }
}
