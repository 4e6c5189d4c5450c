package org.backwind.linalg;

import static org.bytedeco.openblas.global.openblas.LAPACK_COL_MAJOR;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.openblas.global.openblas;

/**
 * The factorisation A = L·Lᵀ, in place. Large matrices are halved until they are small enough for
 * LAPACK, so that most of the work is {@link Tiled} products.
 */
public final class Cholesky {
  /** A row-major lower triangle is what LAPACK, reading by columns, calls upper. */
  static final byte LOWER = 'U';

  private static final int LEAF = 128;
  private static final int POWER_STEPS = 3;

  private Cholesky() {}

  /**
   * Replaces a symmetric matrix, of which only the lower triangle is read, by L.
   *
   * @return false if it is not positive definite or not finite, which leaves it undefined
   */
  public static boolean factor(Matrix a) {
    Blas.checkProduct(a, a, a);
    if (!factorLower(a)) {
      return false;
    }
    a.clearUpper();
    return Double.isFinite(logDeterminant(a));
  }

  /** log det(L·Lᵀ). */
  public static double logDeterminant(Matrix factor) {
    double sum = 0;
    for (int i = 0; i < factor.rows(); i++) {
      sum += Math.log(Math.abs(factor.get(i, i)));
    }
    return 2 * sum;
  }

  /** b ← (L·Lᵀ)⁻¹·b. */
  public static void solve(Matrix factor, Matrix b) {
    Tiled.trsm(factor, b);
    Tiled.trsm(factor.t(), b);
  }

  /** Replaces L by L⁻¹. */
  public static void invert(Matrix factor) {
    int size = factor.rows();
    if (size <= LEAF) {
      openblas.LAPACKE_dtrtri_work(
          LAPACK_COL_MAJOR, LOWER, (byte) 'N', size, factor.pointer(), factor.stride);
      Blas.keep(factor, factor, factor);
      return;
    }
    Halves l = new Halves(factor);
    // The corner of the inverse is −L₂₂⁻¹·L₂₁·L₁₁⁻¹.
    Tiled.trsm(l.first.t(), l.corner.t());
    Tiled.trsm(l.second, l.corner);
    for (int i = 0; i < l.corner.rows(); i++) {
      Blas.scaleRow(-1, l.corner, i);
    }
    Parallel.forEach(2, half -> invert(half == 0 ? l.first : l.second));
  }

  /** Replaces L by (L·Lᵀ)⁻¹. */
  public static void invertProduct(Matrix factor) {
    invert(factor);
    transposeTimesSelf(factor);
    factor.mirrorLower();
  }

  /**
   * Estimates, by inverse iteration, the norm of the inverse of L·Lᵀ scaled to a unit diagonal. The
   * relative error that rounding leaves in a solution is about this many times the rounding unit.
   */
  public static double condition(Matrix factor) {
    return condition(
        Arrays.stream(factor.rowSquares()).map(Math::sqrt).toArray(), x -> solve(factor, x.t()));
  }

  /**
   * The same for a matrix with the diagonal scale², whose inverse {@code solver} applies to a row.
   */
  static double condition(double[] scale, Consumer<Matrix> solver) {
    double growth = 1;
    try (Matrix x = Matrix.row(new SplittableRandom(1).doubles(scale.length, -1, 1).toArray())) {
      for (int step = 0; step < POWER_STEPS && scale.length > 0; step++) {
        Blas.scaleRow(1 / Math.sqrt(x.sumOfSquares()), x, 0);
        x.scaleColumns(scale);
        solver.accept(x);
        x.scaleColumns(scale);
        growth = Math.sqrt(x.sumOfSquares());
      }
    }
    return growth;
  }

  /**
   * A square root, not triangular, of a positive semidefinite matrix with a constant diagonal. Its
   * columns beyond the numerical rank are zero. The argument is overwritten.
   */
  public static Matrix pivotedRoot(Matrix a) {
    // A negative tolerance asks for LAPACK's own: size × rounding unit × largest pivot.
    Pivoted factor = pivoted(a, -1);
    Matrix root = Matrix.zeros(a.rows(), a.rows());
    for (int i = 0; i < a.rows(); i++) {
      int row = factor.order[i];
      root.block(row, row + 1, 0, factor.rank).assign(a.block(i, i + 1, 0, factor.rank));
    }
    return root;
  }

  /** The order in which a factor holds a matrix's rows, and how many of its columns count. */
  public record Pivoted(int[] order, int rank) {}

  /**
   * Replaces a positive semidefinite matrix by its factor, taking the largest pivot first and
   * stopping when none is above a tolerance.
   */
  public static Pivoted pivoted(Matrix a, double tolerance) {
    int size = a.rows();
    try (IntPointer order = new IntPointer((long) size);
        IntPointer rank = new IntPointer(1L);
        Matrix work = Matrix.zeros(2, size)) {
      DoublePointer values = a.pointer();
      openblas.LAPACKE_dpstrf_work(
          LAPACK_COL_MAJOR, LOWER, size, values, a.stride, order, rank, tolerance, work.pointer());
      a.clearUpper();
      return new Pivoted(IntStream.range(0, size).map(i -> order.get(i) - 1).toArray(), rank.get());
    }
  }

  private static boolean factorLower(Matrix a) {
    if (a.rows() <= LEAF) {
      int info =
          openblas.LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, LOWER, a.rows(), a.pointer(), a.stride);
      Blas.keep(a, a, a);
      return info == 0;
    }
    Halves l = new Halves(a);
    if (!factorLower(l.first)) {
      return false;
    }
    Tiled.trsm(l.first, l.corner.t());
    Tiled.syrk(-1, l.corner, 1, l.second);
    return factorLower(l.second);
  }

  /** Replaces a lower triangle M by the lower triangle of Mᵀ·M. */
  private static void transposeTimesSelf(Matrix m) {
    if (m.rows() <= LEAF) {
      openblas.LAPACKE_dlauum_work(LAPACK_COL_MAJOR, LOWER, m.rows(), m.pointer(), m.stride);
      Blas.keep(m, m, m);
      return;
    }
    Halves l = new Halves(m);
    transposeTimesSelf(l.first);
    Tiled.syrk(1, l.corner.t(), 1, l.first);
    Tiled.trmm(l.second.t(), l.corner);
    transposeTimesSelf(l.second);
  }

  /** The blocks 11, 21 and 22 of a square matrix. */
  private record Halves(Matrix first, Matrix corner, Matrix second) {
    Halves(Matrix a) {
      this(a, Tiled.even(a.rows(), 2), a.rows());
    }

    Halves(Matrix a, int half, int size) {
      this(
          a.block(0, half, 0, half), a.block(half, size, 0, half), a.block(half, size, half, size));
    }
  }
}
