package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.commons.numbers.core.Sum;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Gram;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Products;
import org.backwind.linalg.Workspace;
import org.backwind.model.gaussian.Affine;

/**
 * The Gram matrix G = [J | c]ᵀ·R⁻¹·[J | c], by its lower triangle, and the gradient that it stands
 * for.
 */
final class NormalEquations {
  private NormalEquations() {}

  /** The misfit rᵀ·R⁻¹·r at a point, where r = J·e + c, and half its gradient, Jᵀ·R⁻¹·r. */
  record Slope(double misfit, double[] gradient) {}

  /** G of some readings, before their weight. */
  static Matrix gram(Readings readings, Gram.Progress progress) {
    return Workspace.keeping(
        () ->
            Objects.requireNonNullElseGet(
                MixedGram.of(readings, progress), () -> Gram.of(readings.whitened(), progress)));
  }

  /** G for e, from that for x = state(e), which is consumed. */
  static Matrix after(Matrix gram, Affine state) {
    int n = state.size();
    double[] shift = Arrays.copyOf(state.constant(), n + 1);
    shift[n] = 1;
    double[] diagonal = gram.diagonal();
    try (Matrix lower = Matrix.row(shift);
        Matrix upper = Matrix.row(shift)) {
      Blas.trmm(gram, lower.t());
      Blas.trmm(gram.t(), upper.t());
      double[] last = new double[n + 1];
      Arrays.setAll(last, j -> lower.get(0, j) + upper.get(0, j) - diagonal[j] * shift[j]);
      last[n] = Sum.ofProducts(last, shift).getAsDouble();
      gram.putRow(n, last);
    }
    if (state.slope().identityOffset() < 0 && n > 0) {
      gram.mirrorLower();
      for (Matrix side : List.of(gram.columns(0, n), gram.t().columns(0, n))) {
        try (Matrix product = Products.transposeTimes(state.slope(), side)) {
          side.assign(product);
        }
      }
    }
    return gram;
  }

  /** At e + shift. It reads J twice, and sums in twice the working precision. */
  static Slope slope(Stack readings, double[] e, double[] shift) {
    Sum[] gradient = new Sum[e.length];
    Arrays.setAll(gradient, j -> Sum.create());
    double misfit = 0;
    for (Readings part : readings.parts()) {
      double[] residual = new double[part.size()];
      part.design()
          .forEachRow(
              0,
              part.size(),
              (i, row, constant) -> {
                Sum sum = Sum.of(constant);
                double shifted = 0;
                for (int entry = 0; entry < row.size(); entry++) {
                  sum.addProduct(row.value(entry), e[row.column(entry)]);
                  shifted += row.value(entry) * shift[row.column(entry)];
                }
                residual[i] = sum.add(shifted).getAsDouble();
              });
      misfit += part.misfit(residual);
      double[] weighted = part.precisionTimes(residual);
      part.design()
          .forEachRow(
              0,
              part.size(),
              (i, row, constant) -> {
                for (int entry = 0; entry < row.size(); entry++) {
                  gradient[row.column(entry)].addProduct(row.value(entry), weighted[i]);
                }
              });
    }
    return new Slope(misfit, Arrays.stream(gradient).mapToDouble(Sum::getAsDouble).toArray());
  }
}
