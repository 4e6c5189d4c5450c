package org.backwind.model.density;

import java.util.List;
import java.util.function.IntFunction;
import org.backwind.linalg.LaneProducts;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Slots;
import org.backwind.model.expression.Step;

/** A large, fixed matrix times a vector. */
final class LinearMap extends Expression {
  private final IntFunction<LaneProducts> matrix;

  /**
   * @param matrix gives its products with so many lanes
   */
  LinearMap(int rows, IntFunction<LaneProducts> matrix, Expression vector) {
    super(rows, List.of(vector));
    this.matrix = matrix;
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new LinearMap(size(), matrix, replacements.get(0));
  }

  @Override
  protected Step step(Slots slots) {
    LaneProducts products = matrix.apply(slots.lanes());
    return new Step() {
      @Override
      public void forward() {
        products.apply(slots.argument(0).value(), slots.value());
      }

      @Override
      public void backward() {
        products.pullBack(slots.adjoint(), slots.argument(0).adjoint());
      }
    };
  }
}
