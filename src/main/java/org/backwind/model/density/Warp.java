package org.backwind.model.density;

import static org.backwind.model.expression.Expressions.add;
import static org.backwind.model.expression.Expressions.subtract;

import org.backwind.linalg.LaneProducts;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Panels;
import org.backwind.model.expression.Expression;

/**
 * A map from coordinates u to a whitened variable's noise that changes only a few combinations R·u,
 * each by a function f of its own. It is u + Dᵀ (f(R·u) − R·u), where R·Dᵀ = I, so its Jacobian is
 * the product of the slopes of f.
 */
public abstract sealed class Warp permits InducingPoints, Spectrum {
  record Mapped(Expression value, Expression logJacobian) {}

  private record Held(Panels<double[]> exact, Panels<float[]> rounded) {
    Held(Matrix matrix) {
      this(Panels.inDoubles(matrix), Panels.inFloats(matrix, 0));
    }

    LaneProducts products(int lanes, boolean rough) {
      return rough ? LaneProducts.inFloats(rounded, lanes) : LaneProducts.inDoubles(exact, lanes);
    }
  }

  private final Held rows;
  private final Held duals;

  /** For orthonormal rows, which are their own duals. */
  Warp(Matrix rows) {
    this.rows = new Held(rows);
    duals = this.rows;
  }

  Warp(Matrix rows, Matrix duals) {
    this.rows = new Held(rows);
    this.duals = new Held(duals);
  }

  /** f. */
  abstract Mapped map(Expression combinations);

  /** f⁻¹. */
  abstract Expression unmap(Expression combinations);

  /**
   * @param rough whether R and D may be rounded
   */
  final Mapped noise(Expression coordinates, boolean rough) {
    Expression before = combinations(coordinates, rough);
    Mapped after = map(before);
    return new Mapped(moved(coordinates, subtract(after.value, before), rough), after.logJacobian);
  }

  final Expression coordinates(Expression noise) {
    Expression after = combinations(noise, false);
    return moved(noise, subtract(unmap(after), after), false);
  }

  private Expression combinations(Expression vector, boolean rough) {
    return new LinearMap(rows.exact.rows(), lanes -> rows.products(lanes, rough), vector);
  }

  private Expression moved(Expression vector, Expression change, boolean rough) {
    return add(
        vector,
        new LinearMap(vector.size(), lanes -> duals.products(lanes, rough).transposed(), change));
  }
}
