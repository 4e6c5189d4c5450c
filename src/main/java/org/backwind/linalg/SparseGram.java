package org.backwind.linalg;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Factors Aᵀ·A for a sparse A. A few long rows, such as annual totals, would ruin its band, so they
 * may be left out of the {@link Skyline} and added as an update of low rank.
 *
 * @param condition as {@link Cholesky#condition}, including what the update cancels
 */
public record SparseGram(InverseRoot root, double condition) {
  private static final int MOST_LONG_ROWS = 128;

  /** Null if a dense factor would be as quick, or Aᵀ·A is not positive definite. */
  public static @Nullable SparseGram factor(SparseMatrix a) {
    Skyline whole = Skyline.ofGram(a);
    if (whole != null) {
      return new SparseGram(whole, whole.condition());
    }
    int[] rows = BandOrder.farthestReaching(a);
    for (int count = 8; count <= MOST_LONG_ROWS && count < rows.length; count *= 4) {
      Skyline rest = Skyline.ofGram(a.select(Arrays.stream(rows).skip(count).sorted().toArray()));
      if (rest != null) {
        return update(rest, Matrix.of(a.select(Arrays.copyOf(rows, count))));
      }
    }
    return null;
  }

  private static @Nullable SparseGram update(Skyline rest, Matrix v) {
    rest.apply(v);
    Matrix factor = Matrix.identity(v.rows());
    Tiled.syrk(1, v, 1, factor);
    if (!Cholesky.factor(factor)) {
      return null;
    }
    Matrix shifted = Matrix.identity(v.rows());
    Blas.axpy(1, factor, shifted);
    Matrix left = v.copy();
    Tiled.trsm(factor, left);
    Tiled.trsm(shifted, v);
    double[] before = rest.inverseDiagonal();
    double[] after;
    try (Matrix taken = left.copy()) {
      rest.applyTransposed(taken);
      after = Vectors.difference(before, taken.t().rowSquares());
    }
    double cancelled =
        IntStream.range(0, after.length)
            .mapToDouble(j -> before[j] / Math.max(0, after[j]))
            .max()
            .orElse(1);
    return new SparseGram(
        new Updated(rest, left, v, after, rest.logDeterminant() + Cholesky.logDeterminant(factor)),
        cancelled * Math.max(rest.condition(), Cholesky.condition(factor)));
  }

  /**
   * With U the long rows, V = U·W₀ᵀ and L·Lᵀ = I + V·Vᵀ, the root is W = (I − rightᵀ·left)·W₀,
   * where left = L⁻¹·V and right = (L + I)⁻¹·V. This is the update of a square-root Kalman filter.
   */
  private record Updated(
      Skyline rest, Matrix left, Matrix right, double[] inverseDiagonal, double logDeterminant)
      implements InverseRoot {
    @Override
    public void apply(Matrix vectors) {
      rest.apply(vectors);
      subtract(vectors, left, right);
    }

    @Override
    public void applyTransposed(Matrix vectors) {
      subtract(vectors, right, left);
      rest.applyTransposed(vectors);
    }

    private static void subtract(Matrix vectors, Matrix measured, Matrix removed) {
      try (Matrix amounts = Tiled.product(vectors, measured.t())) {
        Tiled.gemm(-1, amounts, removed, 1, vectors);
      }
    }
  }
}
