package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.numbers.core.Sum;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.InverseRoot;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Products;
import org.backwind.linalg.RowwiseQr;
import org.backwind.linalg.SparseBuilder;
import org.backwind.linalg.SparseGram;
import org.backwind.linalg.Workspace;
import org.backwind.model.ModelException;
import org.jspecify.annotations.Nullable;

/**
 * The least-squares problem for z, where e = Λ·z and z has a standard normal prior, reduced to
 * ‖W⁻ᵀ·z + w‖² + cost. So Wᵀ·W is the posterior covariance of z.
 *
 * @param w one row
 * @param condition of the posterior precision, as {@link Cholesky#condition} estimates it
 */
record LeastSquares(InverseRoot root, Matrix w, double cost, double condition) {
  /**
   * The normal equations leave a relative error of at most about condition × 1e-16 in a variance.
   * Beyond this, the problem goes to QR.
   */
  private static final double WORST_FOR_CHOLESKY = 1e9;

  /** QR's error grows with the root of the condition, so at this it keeps four digits. */
  private static final double WORST_FOR_QR = 1e24;

  /** Below this many unknowns, a dense factorisation takes a millisecond or two. */
  private static final int LEAST_FOR_SKYLINE = 400;

  /**
   * From the lower triangle of [J | c]ᵀ·R⁻¹·[J | c], which it consumes; null if that loses digits.
   */
  static @Nullable LeastSquares byCholesky(Matrix gram, BlockPrior prior) {
    int n = prior.size();
    if (!prior.blocks().isEmpty()) {
      gram.mirrorLower();
    }
    prior.colourTransposed(gram.columns(0, n));
    Matrix factor = gram.block(0, n, 0, n);
    prior.colourTransposed(factor.t());
    prior.proper().forEach(j -> factor.add(j, j, 1));
    double condition = Cholesky.factor(factor) ? Cholesky.condition(factor) : Double.NaN;
    if (!(condition < WORST_FOR_CHOLESKY)) {
      gram.close();
      return null;
    }
    Matrix w = gram.block(n, n + 1, 0, n);
    Blas.trsm(factor, w.t());
    return new LeastSquares(
        InverseRoot.ofFactor(factor), w, gram.get(n, n) - w.sumOfSquares(), condition);
  }

  /**
   * Null unless the prior and errors are independent, J is sparse, and its columns order into a
   * band.
   */
  static @Nullable LeastSquares bySkyline(Stack readings, BlockPrior prior) {
    int n = prior.size();
    if (n < LEAST_FOR_SKYLINE
        || !prior.blocks().isEmpty()
        || !readings.parts().stream()
            .allMatch(part -> part.errors().independent() && part.design().sparse())) {
      return null;
    }
    SparseBuilder rows = new SparseBuilder(readings.size() + (int) prior.proper().count());
    double[] gradient = new double[n];
    Sum squares = Sum.create();
    for (Readings part : readings.parts()) {
      Design.RowVisitor add =
          (i, slope, constant) -> {
            double scale = Math.sqrt(part.weight()) / part.errors().innovationSd(i);
            for (int entry = 0; entry < slope.size(); entry++) {
              int j = slope.column(entry);
              double value = scale * slope.value(entry) * (prior.flat(j) ? 1 : prior.sd(j));
              rows.add(j, value);
              gradient[j] += value * scale * constant;
            }
            rows.endRow();
            squares.addProduct(scale * constant, scale * constant);
          };
      part.design().forEachRow(0, part.size(), add);
    }
    for (int j : prior.proper().toArray()) {
      rows.add(j, 1);
      rows.endRow();
    }
    SparseGram gram = SparseGram.factor(rows.build(n));
    if (gram == null || !(gram.condition() < WORST_FOR_CHOLESKY)) {
      return null;
    }
    Matrix w = Matrix.row(gradient);
    gram.root().apply(w);
    return new LeastSquares(
        gram.root(), w, squares.getAsDouble() - w.sumOfSquares(), gram.condition());
  }

  static LeastSquares byQr(Stack readings, BlockPrior prior) {
    int n = prior.size();
    Matrix augmented = Matrix.zeros(n + 1, n + 1);
    prior.proper().forEach(j -> augmented.set(j, j, 1));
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
          "/observations",
          "sensitivity × prior sd / error sd, or values / error sd, is beyond the range of double precision");
    }
    double condition = Cholesky.condition(factor);
    if (!(condition < WORST_FOR_QR)) {
      throw new Undetermined(freeElements(factor));
    }
    return new LeastSquares(
        InverseRoot.ofFactor(factor),
        augmented.block(n, n + 1, 0, n),
        Math.pow(augmented.get(n, n), 2),
        condition);
  }

  /**
   * With the columns scaled to length 1 and a faint ridge added, an element's sd is proportional to
   * its share in the directions that only the ridge holds.
   */
  private static int[] freeElements(Matrix factor) {
    factor.scaleRows(
        Arrays.stream(factor.rowSquares()).map(s -> s == 0 ? 1 : 1 / Math.sqrt(s)).toArray());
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
