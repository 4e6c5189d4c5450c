package org.backwind.linalg;

/**
 * The products of {@link Blas}, cut into tiles that run on all cores and can be cancelled. The
 * tiles depend on the sizes alone, so the results do not depend on the number of threads.
 */
public final class Tiled {
  /** Below this many operations, a second thread costs more than it saves. */
  private static final double LEAST_FLOPS = 2e7;

  /** OpenBLAS repacks the operands of each tile, which costs a few percent at this side. */
  private static final int SIDE = 768;

  /**
   * Longer sums are cut, so that one call lasts a fraction of a second and a cancel is soon seen.
   */
  private static final int DEPTH = 8192;

  private Tiled() {}

  /** c ← α·a·b + β·c. */
  public static void gemm(double alpha, Matrix a, Matrix b, double beta, Matrix c) {
    Blas.checkProduct(a, b, c);
    if (c.rows() < c.columns()) {
      gemm(alpha, b.t(), a.t(), beta, c.t());
      return;
    }
    int height = side(c.rows(), 2.0 * c.rows() * c.columns() * a.columns());
    int width = even(c.columns(), Math.max(1, pieces(c.columns(), 2 * SIDE)));
    int across = pieces(c.columns(), width);
    Parallel.forEach(
        pieces(c.rows(), height) * across,
        tile -> {
          int top = tile / across * height;
          int bottom = Math.min(c.rows(), top + height);
          int left = tile % across * width;
          int right = Math.min(c.columns(), left + width);
          Matrix target = c.block(top, bottom, left, right);
          for (int from = 0; from < Math.max(1, a.columns()); from += DEPTH) {
            Parallel.checkCancelled();
            int to = Math.min(a.columns(), from + DEPTH);
            Blas.gemm(
                alpha,
                a.block(top, bottom, from, to),
                b.block(from, to, left, right),
                from == 0 ? beta : 1,
                target);
          }
        });
  }

  /** a·b. */
  public static Matrix product(Matrix a, Matrix b) {
    Matrix c = Matrix.zeros(a.rows(), b.columns());
    gemm(1, a, b, 0, c);
    return c;
  }

  /** a·bᵀ, where that is known to be symmetric. */
  public static Matrix symmetricProduct(Matrix a, Matrix b) {
    Matrix c = Matrix.zeros(a.rows(), a.rows());
    gemmLower(1, a, b, 0, c);
    c.mirrorLower();
    return c;
  }

  /** The lower triangle of c ← α·a·aᵀ + β·c. */
  public static void syrk(double alpha, Matrix a, double beta, Matrix c) {
    gemmLower(alpha, a, a, beta, c);
  }

  /** The lower triangle of c ← α·a·bᵀ + β·c. What lies above the diagonal becomes undefined. */
  public static void gemmLower(double alpha, Matrix a, Matrix b, double beta, Matrix c) {
    Blas.checkProduct(a, b.t(), c);
    int size = c.rows();
    int side = side(size, (double) size * size * a.columns());
    int height = a == b ? side : Math.min(side, SIDE / 3);
    int strips = pieces(size, height);
    // The longest strips go first, so that the threads finish together.
    Parallel.forEach(
        strips,
        task -> {
          int top = (strips - 1 - task) * height;
          int bottom = Math.min(size, top + height);
          Matrix strip = a.rows(top, bottom);
          int width = a == b ? top : bottom;
          gemm(alpha, strip, b.rows(0, width).t(), beta, c.block(top, bottom, 0, width));
          if (a == b) {
            Blas.syrk(alpha, strip, beta, c.block(top, bottom, top, bottom));
          }
        });
  }

  /** b ← triangle⁻¹·b. */
  public static void trsm(Matrix triangle, Matrix b) {
    Parallel.forRanges(
        b.columns(), strip(triangle, b), (from, to) -> solve(triangle, b.columns(from, to)));
  }

  /** b ← triangle·b. */
  public static void trmm(Matrix triangle, Matrix b) {
    Parallel.forRanges(
        b.columns(), strip(triangle, b), (from, to) -> Blas.trmm(triangle, b.columns(from, to)));
  }

  /** Halves the triangle until most of the work is in gemm, which outruns OpenBLAS's trsm. */
  private static void solve(Matrix triangle, Matrix b) {
    int size = triangle.rows();
    if (size <= 64 || b.columns() < 16) {
      Blas.trsm(triangle, b);
      return;
    }
    int half = even(size, 2);
    int[] first = triangle.transposed ? new int[] {half, size} : new int[] {0, half};
    int[] second = triangle.transposed ? new int[] {0, half} : new int[] {half, size};
    Matrix solved = b.rows(first[0], first[1]);
    Matrix rest = b.rows(second[0], second[1]);
    solve(triangle.block(first[0], first[1], first[0], first[1]), solved);
    Parallel.checkCancelled();
    Blas.gemm(-1, triangle.block(second[0], second[1], first[0], first[1]), solved, 1, rest);
    solve(triangle.block(second[0], second[1], second[0], second[1]), rest);
  }

  private static int strip(Matrix triangle, Matrix b) {
    Blas.checkProduct(triangle, b, b);
    return side(b.columns(), (double) b.rows() * b.rows() * b.columns());
  }

  /** The side that cuts a length into an even number of tiles, or into one if the work is small. */
  private static int side(int length, double flops) {
    return flops < LEAST_FLOPS ? Math.max(1, length) : even(length, 2 * pieces(length, 2 * SIDE));
  }

  /** The size of equal pieces, as a multiple of the widest vector register. */
  public static int even(int length, int pieces) {
    return Math.max(1, pieces(length, 8 * pieces)) * 8;
  }

  /** How many pieces of a size cover a length. */
  public static int pieces(int length, int size) {
    return length == 0 ? 0 : (length - 1) / size + 1;
  }
}
