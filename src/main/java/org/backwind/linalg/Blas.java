package org.backwind.linalg;

import static org.bytedeco.openblas.global.openblas_nolapack.CblasLeft;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasLower;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasNoTrans;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasNonUnit;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasRight;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasRowMajor;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasTrans;

import java.lang.ref.Reference;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.openblas.global.openblas_nolapack;

/**
 * OpenBLAS on the calling thread; {@link Tiled} spreads large products over all cores. Pass {@code
 * a.t()} for a transpose. A triangle is the lower one of a matrix, and so the upper one of its
 * transposed view. The operations on whole matrices allocate nothing.
 */
public final class Blas {
  /**
   * The routines for matrices begin by packing their operands, which takes as long as about four
   * products with a vector. Up to so many vectors are therefore taken one at a time.
   */
  private static final int FEW_VECTORS = 3;

  private Blas() {}

  /** c ← α·a·b + β·c. */
  public static void gemm(double alpha, Matrix a, Matrix b, double beta, Matrix c) {
    checkProduct(a, b, c);
    // Given an empty sum, gemv would not scale by β.
    boolean few = Math.min(c.rows(), c.columns()) <= FEW_VECTORS && a.columns() > 0;
    if (few ? c.rows() > c.columns() : c.transposed) {
      gemm(alpha, b.t(), a.t(), beta, c.t());
    } else if (few) {
      Matrix stored = b.transposed ? b.t() : b;
      for (int i = 0; i < c.rows(); i++) {
        openblas_nolapack.cblas_dgemv(
            CblasRowMajor,
            op(b.t()),
            stored.rows(),
            stored.columns(),
            alpha,
            b.pointer(),
            b.stride,
            a.pointer(i),
            a.step(),
            beta,
            c.pointer(i),
            c.step());
      }
    } else {
      openblas_nolapack.cblas_dgemm(
          CblasRowMajor,
          op(a),
          op(b),
          c.rows(),
          c.columns(),
          a.columns(),
          alpha,
          a.pointer(),
          a.stride,
          b.pointer(),
          b.stride,
          beta,
          c.pointer(),
          c.stride);
    }
    keep(a, b, c);
  }

  /** The lower triangle of c ← α·a·aᵀ + β·c. */
  public static void syrk(double alpha, Matrix a, double beta, Matrix c) {
    checkProduct(a, a.t(), c);
    openblas_nolapack.cblas_dsyrk(
        CblasRowMajor,
        CblasLower,
        op(a),
        c.rows(),
        a.columns(),
        alpha,
        a.pointer(),
        a.stride,
        beta,
        c.pointer(),
        c.stride);
    keep(a, a, c);
  }

  /** b ← triangle⁻¹·b. For vectors held as rows, pass {@code rows.t()}. */
  public static void trsm(Matrix triangle, Matrix b) {
    triangular(openblas_nolapack::cblas_dtrsv, openblas_nolapack::cblas_dtrsm, triangle, b);
  }

  /** b ← triangle·b. For vectors held as rows, pass {@code rows.t()}. */
  public static void trmm(Matrix triangle, Matrix b) {
    triangular(openblas_nolapack::cblas_dtrmv, openblas_nolapack::cblas_dtrmm, triangle, b);
  }

  private static void triangular(OnVector single, OnMatrix several, Matrix triangle, Matrix b) {
    checkProduct(triangle, b, b);
    if (b.columns() <= FEW_VECTORS && b.rows() > 0) {
      Matrix vectors = b.t();
      for (int i = 0; i < vectors.rows(); i++) {
        single.call(
            CblasRowMajor,
            CblasLower,
            op(triangle),
            CblasNonUnit,
            b.rows(),
            triangle.pointer(),
            triangle.stride,
            vectors.pointer(i),
            vectors.step());
      }
    } else {
      Matrix stored = b.transposed ? b.t() : b;
      several.call(
          CblasRowMajor,
          side(b),
          CblasLower,
          op(triangle, b),
          CblasNonUnit,
          stored.rows(),
          stored.columns(),
          1,
          triangle.pointer(),
          triangle.stride,
          b.pointer(),
          b.stride);
    }
    keep(triangle, b, b);
  }

  private interface OnVector {
    void call(
        int order,
        int uplo,
        int op,
        int diag,
        int n,
        DoublePointer a,
        int lda,
        DoublePointer x,
        int step);
  }

  private interface OnMatrix {
    void call(
        int order,
        int side,
        int uplo,
        int op,
        int diag,
        int m,
        int n,
        double alpha,
        DoublePointer a,
        int lda,
        DoublePointer b,
        int ldb);
  }

  /** y ← y + α·x. */
  public static void axpy(double alpha, Matrix x, Matrix y) {
    checkShapes(x, y);
    if (y.transposed) {
      axpy(alpha, x.t(), y.t());
    } else if (oneRun(x, y)) {
      openblas_nolapack.cblas_daxpy(y.rows() * y.columns(), alpha, x.pointer(), 1, y.pointer(), 1);
      keep(x, y, y);
    } else {
      for (int i = 0; i < y.rows(); i++) {
        axpy(alpha, x, i, y, i);
      }
    }
  }

  /** Adds α times row i of x to row j of y. */
  public static void axpy(double alpha, Matrix x, int i, Matrix y, int j) {
    if (width(x, y) > 0) {
      openblas_nolapack.cblas_daxpy(
          x.columns(), alpha, x.pointer(i), x.step(), y.pointer(j), y.step());
      keep(x, y, y);
    }
  }

  /** The inner product of row i of x and row j of y. */
  public static double dot(Matrix x, int i, Matrix y, int j) {
    if (width(x, y) == 0) {
      return 0;
    }
    double dot =
        openblas_nolapack.cblas_ddot(x.columns(), x.pointer(i), x.step(), y.pointer(j), y.step());
    keep(x, y, y);
    return dot;
  }

  /** The greatest absolute value in row i of x. */
  static double largest(Matrix x, int i) {
    if (x.columns() == 0) {
      return 0;
    }
    long at = openblas_nolapack.cblas_idamax(x.columns(), x.pointer(i), x.step());
    return Math.abs(x.get(i, (int) at));
  }

  /** Multiplies row i of x by α. */
  public static void scaleRow(double alpha, Matrix x, int i) {
    if (x.columns() > 0) {
      openblas_nolapack.cblas_dscal(x.columns(), alpha, x.pointer(i), x.step());
      keep(x, x, x);
    }
  }

  static void copy(Matrix x, Matrix y) {
    checkShapes(x, y);
    if (oneRun(x, y)) {
      openblas_nolapack.cblas_dcopy(y.rows() * y.columns(), x.pointer(), 1, y.pointer(), 1);
    } else {
      for (int i = 0; i < y.rows() && y.columns() > 0; i++) {
        openblas_nolapack.cblas_dcopy(x.columns(), x.pointer(i), x.step(), y.pointer(i), 1);
      }
    }
    keep(x, y, y);
  }

  /** Stops the collector from freeing the operands while native code uses them. */
  @SuppressWarnings("ReachabilityFenceUsage") // After an exception there is no use left to guard.
  static void keep(Object a, Object b, Object c) {
    Reference.reachabilityFence(a);
    Reference.reachabilityFence(b);
    Reference.reachabilityFence(c);
  }

  private static int op(Matrix a) {
    return a.transposed ? CblasTrans : CblasNoTrans;
  }

  /** T·Bᵀ is held as B·Tᵀ, with the triangle on the right and transposed. */
  private static int op(Matrix triangle, Matrix b) {
    return triangle.transposed == b.transposed ? CblasNoTrans : CblasTrans;
  }

  /** Whether one call can take both matrices as vectors. */
  static boolean oneRun(Matrix x, Matrix y) {
    return x.contiguous() && y.contiguous() && (long) y.rows() * y.columns() <= Integer.MAX_VALUE;
  }

  private static int side(Matrix b) {
    return b.transposed ? CblasRight : CblasLeft;
  }

  private static int width(Matrix x, Matrix y) {
    if (x.columns() != y.columns()) {
      throw new IllegalArgumentException("rows of " + shape(x) + " and " + shape(y) + " differ");
    }
    return x.columns();
  }

  static void checkShapes(Matrix x, Matrix y) {
    if (x.rows() != y.rows() || x.columns() != y.columns()) {
      throw new IllegalArgumentException(shape(x) + " and " + shape(y) + " differ");
    }
  }

  static void checkProduct(Matrix a, Matrix b, Matrix c) {
    if (a.columns() != b.rows() || c.rows() != a.rows() || c.columns() != b.columns()) {
      throw new IllegalArgumentException(shape(a) + " times " + shape(b) + " is not " + shape(c));
    }
  }

  private static String shape(Matrix a) {
    return a.rows() + " × " + a.columns();
  }
}
