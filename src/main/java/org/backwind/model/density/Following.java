package org.backwind.model.density;

import static org.backwind.model.expression.Expressions.add;
import static org.backwind.model.expression.Expressions.apply;
import static org.backwind.model.expression.Expressions.constant;
import static org.backwind.model.expression.Expressions.divide;
import static org.backwind.model.expression.Expressions.multiply;
import static org.backwind.model.expression.Expressions.subtract;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.backwind.model.distribution.Family;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;
import org.backwind.model.expression.ScalarFunction;
import org.jspecify.annotations.Nullable;

/**
 * Makes a variable's coordinates move with its parents, which removes the funnel between them.
 *
 * <p>With y the variable or its log, μ and σ its prior's location and scale, and 0 marking typical
 * values, y = μ₀ + w (μ − μ₀) + (σ/σ₀)ʷ (y₀ − μ₀). This is partial non-centring (Papaspiliopoulos,
 * Roberts and Sköld 2003): w = 1 / (1 + pull · σ₀²) is the prior's share of the precision.
 */
final class Following {
  private Following() {}

  /**
   * Follows the prior's location and scale. Null unless it has them, and the variable has no bounds
   * or a fixed lower one.
   *
   * @param centred makes the coordinates that some links give
   * @param rough whether only gradients are wanted
   */
  static @Nullable Coordinates parameters(
      Variable variable,
      Link[] links,
      Function<Link[], Coordinates> centred,
      double[] lower,
      double[] upper,
      Map<String, double[]> parents,
      Tuning tuning,
      boolean rough) {
    boolean logs = Arrays.stream(lower).allMatch(Double::isFinite);
    boolean line = Arrays.stream(lower).noneMatch(Double::isFinite);
    List<Expression> shape = locationAndScale(variable.prior(), logs ? constant(lower) : null);
    if (shape.isEmpty() || !(logs || line) || Arrays.stream(upper).anyMatch(Double::isFinite)) {
      return null;
    }
    Constant location = constant(Expressions.evaluate(shape.get(0), parents));
    Constant scale = constant(Expressions.evaluate(shape.get(1), parents));
    double[] share = new double[variable.size()];
    for (int i = 0; i < share.length; i++) {
      if (!(scale.at(i) > 0 && Double.isFinite(location.at(i)))) {
        return null;
      }
      share[i] = 1 / (1 + Tuning.lookUp(tuning.pull(), variable, i, 0) * scale.at(i) * scale.at(i));
    }
    Prior prior = variable.prior();
    boolean normal =
        prior.correlation() == null
            && !prior.truncated()
            && (line
                ? prior.family() == Family.NORMAL
                : prior.family() == Family.LOGNORMAL && Arrays.stream(lower).allMatch(b -> b == 0));
    Expression mean = shape.get(0);
    Expression sd = shape.get(1);
    Coordinates fixed =
        centred.apply(logs ? Arrays.stream(links).map(Link::logged).toArray(Link[]::new) : links);
    Expression followed =
        new Followed(
            new Followed.Move(logs ? lower : null, each(location, variable), each(log(scale), variable), share, normal, rough),
            List.of(fixed.value(), mean, log(sd), divide(constant(1), sd)));

    Expression ratio = apply(Operator.POWER, divide(sd, scale), constant(share));
    Expression centre = add(location, multiply(constant(share), subtract(mean, location)));
    Expression y = logs ? log(subtract(variable.reference(), constant(lower))) : variable.reference();
    return new Coordinates(
        Expressions.gather(followed, IntStream.range(0, share.length).toArray()),
        add(fixed.logDensity(), Expressions.gather(followed, share.length)),
        normal,
        false,
        fixed.links(),
        add(location, divide(subtract(y, centre), ratio)),
        sd);
  }

  /** Follows bounds that are inferred, given their typical values. */
  static Coordinates bounds(
      Variable variable,
      Coordinates fixed,
      Expression lower,
      Expression upper,
      double[] from,
      double[] to) {
    ScalarFunction move =
        (i, x, d) -> {
          if (Double.isFinite(to[i] - from[i])) {
            d[2] = (x[0] - from[i]) / (to[i] - from[i]);
            d[1] = 1 - d[2];
            d[0] = (x[2] - x[1]) / (to[i] - from[i]);
            return x[1] + d[2] * (x[2] - x[1]);
          }
          d[0] = 1;
          d[1] = Double.isFinite(from[i]) ? 1 : 0;
          d[2] = Double.isFinite(to[i]) ? 1 : 0;
          return x[0] + (d[1] == 1 ? x[1] - from[i] : 0) + (d[2] == 1 ? x[2] - to[i] : 0);
        };
    ScalarFunction logSlope =
        (i, x, d) -> {
          boolean box = Double.isFinite(to[i] - from[i]);
          d[0] = 0;
          d[2] = box ? 1 / (x[2] - x[1]) : 0;
          d[1] = -d[2];
          return box ? Math.log(x[2] - x[1]) : 0;
        };
    // The move is affine in its first argument, so one Newton step undoes it.
    ScalarFunction unmove = (i, x, d) -> x[0] - (move.apply(i, x, d) - x[0]) / d[0];
    return new Coordinates(
        apply(move, fixed.value(), lower, upper),
        add(fixed.logDensity(), Expressions.sum(apply(logSlope, fixed.value(), lower, upper))),
        false,
        false,
        fixed.links(),
        apply(unmove, variable.reference(), lower, upper),
        null);
  }

  /** Roughly the location and scale of the variable, or of log(x − lower) if there is a bound. */
  private static List<Expression> locationAndScale(Prior prior, @Nullable Expression lower) {
    List<Expression> p = prior.parameters();
    return switch (prior.family()) {
      case NORMAL, STUDENT_T, CAUCHY ->
          lower == null ? p.subList(0, 2) : aboveBound(subtract(p.get(0), lower), p.get(1));
      case LOGNORMAL -> prior.truncated() ? List.of() : p;
      case EXPONENTIAL -> List.of(log(p.get(0)), constant(1));
      case GAMMA ->
          List.of(log(divide(p.get(0), p.get(1))), apply(Operator.POWER, p.get(0), constant(-0.5)));
      case INVERSE_GAMMA ->
          List.of(log(divide(p.get(1), p.get(0))), apply(Operator.POWER, p.get(0), constant(-0.5)));
      default -> List.of();
    };
  }

  /** Right in both limits: a narrow normal far above the bound, and an exponential far below it. */
  private static List<Expression> aboveBound(Expression height, Expression sd) {
    Expression root =
        apply(
            Operator.SQRT, add(multiply(height, height), multiply(constant(2), multiply(sd, sd))));
    Expression typical = divide(add(height, root), constant(2));
    return List.of(log(typical), divide(sd, add(typical, sd)));
  }

  private static double[] each(Expression known, Variable variable) {
    return Expressions.evaluate(Expressions.repeat(known, variable.size()), Map.of());
  }

  private static Expression log(Expression x) {
    return apply(Operator.LOG, x);
  }
}
