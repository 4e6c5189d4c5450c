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
  /** What may be left of a row's squared length beside a basis, over the longest row's. */
  private static final double ROUNDING = 1e-12;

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

  /**
   * Of RᵀR, without the values below a bound, but with at least one. If R is next to nothing, that
   * one and its vector are zero. R's rows are first reduced to an orthonormal basis Q, with R ≈
   * C·Q, since the eigenvalues cost far more than that does and R's rank is often under half its
   * rows.
   */
  public static SymmetricEigen ofGram(Matrix root, double least) {
    try (Matrix gram = Matrix.zeros(root.rows(), root.rows())) {
      Tiled.syrk(1, root, 0, gram);
      double longest = Arrays.stream(gram.diagonal()).max().orElseThrow();
      double negligibleRow = least / 10;
      if (!(longest > negligibleRow)) {
        return new SymmetricEigen(new double[1], Matrix.zeros(1, root.columns()));
      }
      Cholesky.Pivoted factor = Cholesky.pivoted(gram, Math.max(negligibleRow, ROUNDING * longest));
      Matrix c = gram.columns(0, factor.rank());
      try (Matrix basis = root.pickRows(Arrays.copyOf(factor.order(), factor.rank()));
          Matrix small = Tiled.symmetricProduct(c.t(), c.t())) {
        Tiled.trsm(c.rows(0, factor.rank()), basis);
        SymmetricEigen eigen = of(small).above(Math.min(least, longest / 2));
        try (Matrix mix = eigen.vectors) {
          return new SymmetricEigen(eigen.values, Tiled.product(mix, basis));
        }
      }
    }
  }

  /** The values above a bound, with a view of their vectors. */
  public SymmetricEigen above(double least) {
    return greatest((int) Arrays.stream(values).filter(value -> value > least).count());
  }

  /** Up to so many of the greatest values, with a view of their vectors. */
  public SymmetricEigen greatest(int most) {
    int first = Math.max(0, values.length - most);
    return new SymmetricEigen(
        Arrays.copyOfRange(values, first, values.length), vectors.rows(first, values.length));
  }
}
