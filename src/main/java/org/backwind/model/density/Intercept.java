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
import java.util.function.Predicate;
import org.backwind.linalg.Vectors;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;
import org.jspecify.annotations.Nullable;

/**
 * A variable that moves all of a vector's location μ alike. The data see sums of the vector's
 * elements, and so fix their mean, which lies above μ by a rise that depends on other variables.
 * The intercept is made to fall as that grows, which straightens the ridge between them. It is a
 * shear, so it has no Jacobian.
 *
 * @param gain the derivative of μ by the intercept
 */
record Intercept(String name, double gain) {
  /** From about this σ on, a sum is its few greatest terms, and its log is linear in σ. */
  private static final double STRAIGHT = 3;

  private static final double ALIKE = 1e-9;

  /**
   * @param sampled in coordinates, and in variables that are their coordinates' links
   * @param given the same in the variables alone
   */
  record Rise(Expression sampled, Expression given) {
    /** A lognormal's mean is e^(μ + σ²/2). Null for other priors, and if σ is known. */
    static @Nullable Rise expected(Prior prior) {
      if (prior.family() != Family.LOGNORMAL || prior.parameters().get(1) instanceof Constant) {
        return null;
      }
      Expression root =
          apply(Operator.SQRT, add(meanVariance(prior), constant(STRAIGHT * STRAIGHT)));
      Expression rise = multiply(constant(STRAIGHT), root);
      return new Rise(rise, rise);
    }
  }

  /** The mean of σ² over a normal or lognormal vector. */
  static Expression meanVariance(Prior prior) {
    Expression sd = prior.parameters().get(1);
    return multiply(Expressions.sum(multiply(sd, sd)), constant(1.0 / sd.size()));
  }

  /** Whether any variable moves such a vector's μ and not its σ. */
  static boolean possible(Prior prior) {
    return !Expressions.variables(prior.parameters().get(1))
        .containsAll(Expressions.variables(prior.parameters().get(0)));
  }

  /**
   * Null if there is none.
   *
   * @param candidates the variables that may be one
   */
  static @Nullable Intercept of(
      Expression mean, Predicate<String> candidates, Map<String, double[]> typical) {
    for (String parent : Expressions.variables(mean).stream().filter(candidates).toList()) {
      double[] gains = gains(mean, parent, typical);
      if (Arrays.stream(gains).allMatch(own -> Math.abs(own / gains[0] - 1) < ALIKE)) {
        return new Intercept(parent, gains[0]);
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
  Rise shear(
      Rise rise,
      Variable variable,
      Coordinates linked,
      Tuning tuning,
      Map<String, double[]> typical) {
    double[] at = Expressions.evaluate(linked.inverse(), typical);
    double[] rates = new double[at.length];
    double[] slope = new double[2];
    for (int i = 0; i < at.length; i++) {
      linked.links()[i].value(at[i], slope);
      double rate = (tuning.priorShare(variable, i, 1) - 1) / gain / slope[0];
      rates[i] = Double.isFinite(rate) ? rate : 0;
    }
    Expression usual = constant(Expressions.evaluate(rise.given, typical));
    return new Rise(
        multiply(constant(rates), subtract(rise.sampled, usual)),
        multiply(constant(rates), subtract(rise.given, usual)));
  }
}
