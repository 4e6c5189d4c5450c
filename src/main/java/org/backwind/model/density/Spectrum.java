package org.backwind.model.density;

import static org.backwind.model.expression.Expressions.add;
import static org.backwind.model.expression.Expressions.apply;
import static org.backwind.model.expression.Expressions.constant;
import static org.backwind.model.expression.Expressions.divide;
import static org.backwind.model.expression.Expressions.multiply;
import static org.backwind.model.expression.Expressions.subtract;

import java.util.Map;
import org.backwind.linalg.Matrix;
import org.backwind.model.Prior;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;

/**
 * The directions in a whitened variable's noise that the data resolve, along which the noise
 * shrinks as the prior's sd grows. That removes the funnel between the two.
 *
 * <p>Let ρ be the sd over its typical value, and δ the rise in μ. If the prior has the share w of a
 * direction's precision at ρ = 1, a normal posterior narrows there by p = √(w + (1 − w) ρ²), and
 * its mean falls by c δ ρ/p². This is {@link Following}'s partial non-centring, for each direction
 * in place of each element.
 */
public final class Spectrum extends Warp {
  /** p. */
  private final Expression narrowing;

  /** c δ ρ/p, or 0 if an {@link Intercept} may take up the rise. */
  private final Expression fall;

  /**
   * @param directions rows that are orthonormal to rounding error, as the Jacobian assumes
   * @param shares w for each
   * @param falls c for each
   * @param prior where its parameters are vectors, the mean of μ and of the variance count
   */
  public Spectrum(
      Matrix directions,
      double[] shares,
      double[] falls,
      Prior prior,
      Map<String, double[]> typical) {
    super(directions);
    Expression variance = Intercept.meanVariance(prior);
    Expression rhoSquared = divide(variance, constant(Expressions.evaluate(variance, typical)));
    Expression w = constant(shares);
    narrowing = apply(Operator.SQRT, add(w, multiply(subtract(constant(1), w), rhoSquared)));
    Expression location = prior.parameters().get(0);
    Expression mean = divide(Expressions.sum(location), constant(location.size()));
    Expression delta = subtract(mean, constant(Expressions.evaluate(mean, typical)));
    fall =
        Intercept.possible(prior)
            ? constant(0)
            : multiply(
                constant(falls),
                divide(multiply(delta, apply(Operator.SQRT, rhoSquared)), narrowing));
  }

  @Override
  Mapped map(Expression along) {
    return new Mapped(
        divide(subtract(along, fall), narrowing),
        apply(Operator.NEGATE, Expressions.sum(apply(Operator.LOG, narrowing))));
  }

  @Override
  Expression unmap(Expression along) {
    return add(multiply(along, narrowing), fall);
  }
}
