package org.backwind.model.density;

import java.util.List;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;

/**
 * How {@link Following} moves each element t, which is y or y's coordinate: to t₀ + r (t − t₀) + W
 * (t′ δ + t″ δ²/2), with δ = μ − μ₀. Each array has an entry for each element.
 *
 * @param location μ₀
 * @param scale σ₀
 * @param share w
 * @param pivot t₀, the t at which y is μ₀
 * @param slope t′, the derivative of t by y there
 * @param bend t″
 */
record Move(
    Expression mean,
    Expression sd,
    double[] location,
    double[] scale,
    double[] share,
    double[] pivot,
    double[] slope,
    double[] bend) {

  /**
   * The moved elements.
   *
   * @param rough whether only gradients are wanted
   * @param terms of a log density, to which the log of the Jacobian is added
   */
  Expression apply(Expression t, boolean rough, List<Expression> terms) {
    if (still()) {
      return t;
    }
    Expression followed = new Followed(this, rough, List.of(t, mean, sd));
    terms.add(Expressions.gather(followed, t.size()));
    return Expressions.leading(followed);
  }

  /** The elements that are moved to these. */
  Expression undo(Expression moved) {
    if (still()) {
      return moved;
    }
    return Expressions.apply(
        (i, x, d) -> {
          double rho = x[2] / scale[i];
          double narrowing = narrowing(i, rho);
          double shift = share[i] * narrowing * narrowing * shift(i, x[1] - location[i]);
          return pivot[i] + (x[0] - pivot[i] - shift) / (rho * narrowing);
        },
        moved,
        mean,
        sd);
  }

  private boolean still() {
    return mean instanceof Constant && sd instanceof Constant;
  }

  /** √(W/w), with ρ = σ/σ₀. */
  double narrowing(int i, double rho) {
    return 1 / Math.sqrt(share[i] + (1 - share[i]) * rho * rho);
  }

  /** W's factor. */
  double shift(int i, double delta) {
    return delta * (slope[i] + 0.5 * bend[i] * delta);
  }
}
