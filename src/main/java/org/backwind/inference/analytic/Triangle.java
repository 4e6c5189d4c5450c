package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Products;
import org.backwind.linalg.RowwiseQr;
import org.backwind.linalg.Workspace;
import org.backwind.model.ModelException;
import org.jspecify.annotations.Nullable;

/**
 * The least-squares problem for z, where e = Λ·z and z has a standard normal prior, reduced to
 * ‖Lᵀ·z + w‖² + cost. So L·Lᵀ is the posterior precision of z.
 *
 * @param augmented L, with w as one more row
 * @param condition as {@link Cholesky#condition} estimates it
 */
record Triangle(Matrix augmented, double cost, double condition) {
  /**
   * The normal equations leave a relative error of at most about condition × 1e-16 in a variance, and
   * typically a few times less. Beyond this, the problem goes to QR.
   */
  private static final double WORST_FOR_CHOLESKY = 1e9;

  /** QR's error grows with the root of the condition, so at this it keeps four digits. */
  private static final double WORST_FOR_QR = 1e24;

  /** From the lower triangle of [J | c]ᵀ·R⁻¹·[J | c], which it consumes; null if that loses digits. */
  static @Nullable Triangle byCholesky(Matrix gram, BlockPrior prior) {
    int n = prior.size();
    if (!prior.blocks().isEmpty()) {
      gram.mirrorLower();
    }
    prior.colourTransposed(gram.columns(0, n));
    Matrix factor = gram.block(0, n, 0, n);
    prior.colourTransposed(factor.t());
    IntStream.range(0, n).filter(j -> !prior.flat(j)).forEach(j -> factor.add(j, j, 1));
    double condition = Cholesky.factor(factor) ? Cholesky.condition(factor) : Double.NaN;
    if (!(condition < WORST_FOR_CHOLESKY)) {
      gram.close();
      return null;
    }
    Matrix w = gram.block(n, n + 1, 0, n);
    Blas.trsm(factor, w.t());
    return new Triangle(gram, gram.get(n, n) - w.sumOfSquares(), condition);
  }

  static Triangle byQr(Stack readings, BlockPrior prior) {
    int n = prior.size();
    Matrix augmented = Matrix.zeros(n + 1, n + 1);
    IntStream.range(0, n).filter(j -> !prior.flat(j)).forEach(j -> augmented.set(j, j, 1));
    for (Readings part : readings.parts()) {
      Workspace.run(
          () ->
              Products.stream(
                  part.whitened(),
                  (block, from, to) -> {
                    block.scale(Math.sqrt(part.weight()));
                    prior.colourTransposed(block.columns(0, n));
                    RowwiseQr.absorb(augmented, block);
                  }));
    }
    Matrix factor = augmented.block(0, n, 0, n);
    if (!Double.isFinite(augmented.sumOfSquares())) {
      throw new ModelException(
          "/observations", "sensitivity × prior sd / error sd, or values / error sd, is beyond the range of double precision");
    }
    double condition = Cholesky.condition(factor);
    if (!(condition < WORST_FOR_QR)) {
      throw new Undetermined(freeElements(factor));
    }
    return new Triangle(augmented, Math.pow(augmented.get(n, n), 2), condition);
  }

  Matrix factor() {
    int n = augmented.rows() - 1;
    return augmented.block(0, n, 0, n);
  }

  /** The z that minimises it. */
  Matrix solve() {
    int n = augmented.rows() - 1;
    Matrix z = augmented.block(n, n + 1, 0, n).copy();
    z.scale(-1);
    Blas.trsm(factor().t(), z.t());
    return z;
  }

  /**
   * With the columns scaled to length 1 and a faint ridge added, an element's sd is proportional to its
   * share in the directions that only the ridge holds.
   */
  private static int[] freeElements(Matrix factor) {
    factor.scaleRows(Arrays.stream(factor.rowSquares()).map(s -> s == 0 ? 1 : 1 / Math.sqrt(s)).toArray());
    try (Matrix ridge = Matrix.identity(factor.rows())) {
      ridge.scale(1 / Math.sqrt(WORST_FOR_QR));
      Products.stream(ridge, (block, from, to) -> RowwiseQr.absorb(factor, block));
    }
    Cholesky.invert(factor);
    double[] variance = factor.t().rowSquares();
    double largest = Arrays.stream(variance).max().orElseThrow();
    return IntStream.range(0, variance.length).filter(j -> variance[j] > 1e-5 * largest).toArray();
  }
}
