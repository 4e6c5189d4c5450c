package org.backwind.model.density;

import static org.backwind.model.expression.Expressions.add;
import static org.backwind.model.expression.Expressions.apply;

import org.backwind.model.Variable;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.ScalarFunction;

/** Makes a variable's coordinates move with its bounds, so that they stay unbounded. */
final class InferredBounds {
  private InferredBounds() {}

  /** Takes coordinates that are fixed between the bounds' typical values. */
  static Coordinates follow(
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
        null,
        fixed.links(),
        fixed.inverseAt(variable, apply(unmove, variable.reference(), lower, upper)),
        null);
  }
}
