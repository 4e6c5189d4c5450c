package org.backwind.model.density;

import static org.backwind.model.expression.Expressions.add;
import static org.backwind.model.expression.Expressions.apply;
import static org.backwind.model.expression.Expressions.constant;
import static org.backwind.model.expression.Expressions.divide;
import static org.backwind.model.expression.Expressions.multiply;
import static org.backwind.model.expression.Expressions.subtract;

import java.util.Map;
import org.backwind.linalg.LaneProducts;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Panels;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;

/**
 * The directions in a whitened variable's noise that the data resolve, along which the noise
 * shrinks as the prior's sd grows. That removes the funnel between the two.
 *
 * <p>Let ρ be the sd over its typical value. If the prior has the share w of a direction's
 * precision at ρ = 1, a normal posterior narrows there by p = √(w + (1 − w) ρ²). With the
 * directions as the rows of V, the noise is therefore u + Vᵀ (1/p − 1) V u. This is {@link
 * Following}'s partial non-centring, for each direction in place of each element.
 */
public final class Spectrum {
  private final Panels<double[]> exact;
  private final Panels<float[]> rounded;

  /** p. */
  private final Expression narrowing;

  /**
   * @param directions rows that are orthonormal to rounding error, as the Jacobian assumes
   * @param shares w for each
   * @param sd the prior's. If it is a vector, its root mean square counts.
   */
  public Spectrum(
      Matrix directions, double[] shares, Expression sd, Map<String, double[]> typical) {
    exact = Panels.inDoubles(directions);
    rounded = Panels.inFloats(directions, 0);
    Expression squares = Expressions.sum(multiply(sd, sd));
    Expression rhoSquared = divide(squares, constant(Expressions.evaluate(squares, typical)));
    Expression w = constant(shares);
    narrowing = apply(Operator.SQRT, add(w, multiply(subtract(constant(1), w), rhoSquared)));
  }

  /**
   * @param rough whether the directions may be rounded
   */
  Expression noise(Expression coordinates, boolean rough) {
    return scaled(coordinates, divide(constant(1), narrowing), rough);
  }

  Expression coordinates(Expression noise) {
    return scaled(noise, narrowing, false);
  }

  /** Of the noise by the coordinates. */
  Expression logJacobian() {
    return apply(Operator.NEGATE, Expressions.sum(apply(Operator.LOG, narrowing)));
  }

  private Expression scaled(Expression vector, Expression factors, boolean rough) {
    Expression along = new LinearMap(exact.rows(), lanes -> products(lanes, rough), vector);
    Expression change = multiply(subtract(factors, constant(1)), along);
    return add(
        vector, new LinearMap(vector.size(), lanes -> products(lanes, rough).transposed(), change));
  }

  private LaneProducts products(int lanes, boolean rough) {
    return rough ? LaneProducts.inFloats(rounded, lanes) : LaneProducts.inDoubles(exact, lanes);
  }
}
