package org.backwind.model.density;

import static org.backwind.model.expression.Expressions.add;
import static org.backwind.model.expression.Expressions.apply;
import static org.backwind.model.expression.Expressions.constant;
import static org.backwind.model.expression.Expressions.multiply;
import static org.backwind.model.expression.Expressions.subtract;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.backwind.linalg.Vectors;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;
import org.jspecify.annotations.Nullable;

/**
 * Straightens the ridge between a lognormal's parameters. The data see sums of its elements, and so
 * fix its mean, e^(μ + σ²/2). An intercept of μ is therefore made to fall as σ²/2 rises. That is a
 * shear, so it has no Jacobian.
 *
 * @param intercept a variable that moves all of μ alike
 * @param gain the derivative of μ by it
 * @param sd σ
 */
record Convexity(String intercept, double gain, Expression sd) {
  /** From about this σ on, a sum is its few greatest terms, and its log is linear in σ. */
  private static final double STRAIGHT = 3;

  private static final double ALIKE = 1e-9;

  /**
   * Null unless the variable is a lognormal vector with an inferred σ and such an intercept.
   *
   * @param plain the variables that may take part
   */
  static @Nullable Convexity of(Variable child, Set<String> plain, Map<String, double[]> typical) {
    if (child.prior().family() != Family.LOGNORMAL || child.size() == 1) {
      return null;
    }
    Expression mean = child.prior().parameters().get(0);
    Expression sd = child.prior().parameters().get(1);
    Set<String> spreads = Expressions.variables(sd);
    if (spreads.isEmpty() || !plain.containsAll(spreads)) {
      return null;
    }
    for (String parent : Expressions.variables(mean)) {
      if (plain.contains(parent) && !spreads.contains(parent)) {
        double[] gains = gains(mean, parent, typical);
        if (Arrays.stream(gains).allMatch(own -> Math.abs(own / gains[0] - 1) < ALIKE)) {
          return new Convexity(parent, gains[0], sd);
        }
      }
    }
    return null;
  }

  /** How far each element of μ rises if all of a parent's elements rise by 1. */
  private static double[] gains(Expression mean, String parent, Map<String, double[]> typical) {
    Map<String, double[]> raised = new HashMap<>(typical);
    double[] own = Objects.requireNonNull(typical.get(parent));
    raised.put(parent, Arrays.stream(own).map(value -> value + 1).toArray());
    return Vectors.difference(
        Expressions.evaluate(mean, raised), Expressions.evaluate(mean, typical));
  }

  /**
   * What to add to the intercept's coordinates. It is 0 at the typical values, and shrinks as far
   * as the intercept's prior holds it, and not the data.
   *
   * @param variable the intercept
   * @param linked its coordinates without the shear
   */
  Expression shear(
      Variable variable, Coordinates linked, Tuning tuning, Map<String, double[]> typical) {
    double[] at = Expressions.evaluate(linked.inverse(), typical);
    double[] rates = new double[at.length];
    double[] slope = new double[2];
    for (int i = 0; i < at.length; i++) {
      linked.links()[i].value(at[i], slope);
      double rate = (tuning.priorShare(variable, i, 1) - 1) * STRAIGHT / gain / slope[0];
      rates[i] = Double.isFinite(rate) ? rate : 0;
    }
    Expression variance = multiply(Expressions.sum(multiply(sd, sd)), constant(1.0 / sd.size()));
    Expression rise = apply(Operator.SQRT, add(variance, constant(STRAIGHT * STRAIGHT)));
    return multiply(constant(rates), subtract(rise, constant(Expressions.evaluate(rise, typical))));
  }
}
