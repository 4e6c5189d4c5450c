package org.backwind.linalg;

import static org.bytedeco.openblas.global.openblas.LAPACK_COL_MAJOR;

import org.bytedeco.openblas.global.openblas;

/**
 * Updates a triangular factor with further rows by Householder reflections. Unlike the Cholesky
 * factor of Aᵀ·A, this does not square the condition number.
 */
public final class RowwiseQr {
  private static final int PANEL = 32;

  private RowwiseQr() {}

  /** Changes a lower triangle L so that L·Lᵀ grows by rowsᵀ·rows. Its diagonal may be negative. */
  public static void absorb(Matrix factor, Matrix rows) {
    Blas.checkProduct(rows, factor, rows);
    int size = factor.rows();
    if (rows.rows() == 0) {
      return;
    }
    try (Matrix columns = rows.t().copy();
        Matrix reflectors = Matrix.zeros(size, PANEL);
        Matrix work = Matrix.zeros(size, PANEL)) {
      int info =
          openblas.LAPACKE_dtpqrt_work(
              LAPACK_COL_MAJOR,
              rows.rows(),
              size,
              0,
              Math.min(PANEL, size),
              factor.pointer(),
              factor.stride,
              columns.pointer(),
              columns.stride,
              reflectors.pointer(),
              PANEL,
              work.pointer());
      Blas.keep(factor, factor, factor);
      if (info != 0) {
        throw new IllegalStateException("dtpqrt refused its argument " + -info);
      }
    }
  }
}
