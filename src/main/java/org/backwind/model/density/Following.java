package org.backwind.model.density;

import static org.backwind.model.expression.Expressions.add;
import static org.backwind.model.expression.Expressions.apply;
import static org.backwind.model.expression.Expressions.constant;
import static org.backwind.model.expression.Expressions.divide;
import static org.backwind.model.expression.Expressions.multiply;
import static org.backwind.model.expression.Expressions.subtract;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.backwind.model.ModelException;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;
import org.backwind.model.expression.Reduction;
import org.jspecify.annotations.Nullable;

/**
 * Makes a variable's coordinates move with its parents, which removes the funnel between them.
 *
 * <p>With y the variable or its log, μ and σ its prior's location and scale, and 0 marking typical
 * values, y = μ₀ + W (μ − μ₀) + r (y₀ − μ₀). This is partial non-centring (Papaspiliopoulos,
 * Roberts and Sköld 2003): W = 1 / (1 + pull · σ²) is the prior's share of the precision, w is that
 * at σ₀, and r = (σ/σ₀) √(W/w) is how a normal posterior's sd would change.
 *
 * <p>An element of a lognormal that is usually small can still grow until the data hold it. It is
 * therefore moved before its link, so that above the knee the move adds to it and does not multiply
 * it. A gamma's shape spreads its logs downwards and its values upwards, so it moves there too.
 */
final class Following {
  /** A log beyond this would overflow, or vanish. */
  private static final double FARTHEST_LOG = 700;

  private final Variable variable;
  private final @Nullable PriorCorrelation correlation;
  private final double[] lower;
  private final boolean logs;
  private final @Nullable Focus focus;
  private final Expression mean;
  private final Expression sd;

  /** μ₀ and σ₀. */
  private final double[] location;

  private final double[] scale;

  private Following(
      Variable variable,
      @Nullable PriorCorrelation correlation,
      double[] lower,
      List<Expression> shape,
      Map<String, double[]> parents,
      @Nullable Focus focus) {
    this.variable = variable;
    this.lower = lower;
    this.correlation = correlation;
    this.focus = focus;
    logs = Double.isFinite(lower[0]);
    mean = shape.get(0);
    sd = shape.get(1);
    location = Expressions.evaluate(Expressions.repeat(mean, lower.length), parents);
    scale = Expressions.evaluate(Expressions.repeat(sd, lower.length), parents);
  }

  /**
   * Null unless the prior has a location and a scale, and the variable has no bounds or a fixed
   * lower one.
   *
   * @param focus null unless only gradients are wanted
   */
  static @Nullable Following parameters(
      Variable variable,
      @Nullable PriorCorrelation correlation,
      double[] lower,
      double[] upper,
      Map<String, double[]> parents,
      @Nullable Focus focus) {
    boolean logs = Arrays.stream(lower).allMatch(Double::isFinite);
    boolean line = Arrays.stream(lower).noneMatch(Double::isFinite);
    List<Expression> shape = locationAndScale(variable.prior(), logs ? constant(lower) : null);
    if (shape.isEmpty() || !(logs || line) || Arrays.stream(upper).anyMatch(Double::isFinite)) {
      return null;
    }
    Following following = new Following(variable, correlation, lower, shape, parents, focus);
    boolean valid =
        Arrays.stream(following.scale).allMatch(own -> own > 0)
            && Arrays.stream(following.location).allMatch(Double::isFinite);
    return valid ? following : null;
  }

  /**
   * @param centred makes the coordinates that some links give of an input
   */
  Coordinates coordinates(
      Link[] links, BiFunction<Expression, Link[], Coordinates> centred, Tuning tuning) {
    Link[] toY = logs ? Arrays.stream(links).map(Link::logged).toArray(Link[]::new) : links;
    Expression shift = commonShift(tuning);
    Expression ownMean = shift == null ? mean : constant(location);
    boolean lognormal = variable.prior().family() == Family.LOGNORMAL;
    boolean shaped = variable.prior().family() == Family.GAMMA && !(sd instanceof Constant);
    Move before =
        move(
            toY,
            lognormal ? ownMean : constant(location),
            lognormal || shaped ? sd : constant(scale),
            tuning);
    Move after =
        move(
            null,
            lognormal ? constant(location) : ownMean,
            lognormal || shaped ? constant(scale) : sd,
            tuning);
    List<Expression> terms = new ArrayList<>();
    Expression u = Coordinates.reference(variable);
    Coordinates linked = centred.apply(before.apply(u, focus != null, terms), toY);
    Expression y = after.apply(linked.value(), focus != null, terms);
    Expression x = variable.reference();
    Expression given = logs ? log(subtract(x, constant(lower))) : x;
    if (shift != null) {
      y = add(y, shift);
      given = subtract(given, shift);
    }
    terms.add(linked.logDensity());
    terms.add(normal() ? normalDensity(y) : logs ? Expressions.sum(y) : constant(0));
    Expression inverse = before.undo(linked.inverseAt(variable, after.undo(given)));
    Expression noiseScale = mean instanceof Constant && sd instanceof Constant ? null : sd;
    return new Coordinates(
        value(y), Expressions.concatenate(terms), normal(), null, toY, inverse, noiseScale);
  }

  /**
   * W (μ − μ₀) for correlated elements, which follow μ only as far as the data let them move all at
   * once. Null for others, and if μ is known.
   */
  private @Nullable Expression commonShift(Tuning tuning) {
    double[] pull = tuning.pull().get(Tuning.common(variable.name()));
    if (pull == null || mean instanceof Constant) {
      return null;
    }
    Expression gap = subtract(mean, constant(Arrays.copyOf(location, mean.size())));
    return divide(gap, add(constant(1), multiply(constant(pull), multiply(sd, sd))));
  }

  /**
   * @param links those to y, if the move comes before them
   */
  private Move move(Link @Nullable [] links, Expression ownMean, Expression ownSd, Tuning tuning) {
    int n = variable.size();
    double[] share = new double[n];
    double[] pivot = new double[n];
    double[] slope = new double[n];
    double[] bend = new double[n];
    double[] derivatives = new double[2];
    for (int i = 0; i < n; i++) {
      Link link = links == null ? Link.IDENTITY : links[i];
      share[i] = tuning.priorShare(variable, i, scale[i]);
      pivot[i] = link.inverse(location[i]);
      link.value(pivot[i], derivatives);
      slope[i] = 1 / derivatives[0];
      bend[i] = -derivatives[1] * slope[i] * slope[i];
    }
    return new Move(ownMean, ownSd, location, scale, share, pivot, slope, bend);
  }

  private Expression value(Expression y) {
    Expression height = logs ? new Exponentiated(y, location, focus != null) : y;
    return logs && Arrays.stream(lower).anyMatch(bound -> bound != 0)
        ? add(height, constant(lower))
        : height;
  }

  /** Whether y is normal, so that its density needs no log for each element. */
  private boolean normal() {
    Prior prior = variable.prior();
    return !prior.truncated()
        && (prior.family() == Family.NORMAL || prior.family() == Family.LOGNORMAL)
        && Arrays.stream(lower).allMatch(bound -> bound == prior.family().supportLower());
  }

  /** Up to a constant. */
  private Expression normalDensity(Expression y) {
    Expression density =
        PriorDensity.normal(y, variable.prior(), correlation, focus != null && focus.rounds());
    if (!logs || focus != null) {
      return density;
    }
    Expression farthest = Expressions.reduce(Reduction.Kind.MAX, apply(Operator.ABS, y));
    String pointer = ModelException.priorPointer(variable.name());
    Wall finite = new Wall(pointer, subtract(constant(FARTHEST_LOG), farthest), Operator.GREATER);
    return add(density, finite.logDensity());
  }

  /** Roughly the location and scale of the variable, or of log(x − lower) if there is a bound. */
  private static List<Expression> locationAndScale(Prior prior, @Nullable Expression lower) {
    List<Expression> p = prior.parameters();
    return switch (prior.family()) {
      case NORMAL, STUDENT_T, CAUCHY ->
          lower == null ? p.subList(0, 2) : aboveBound(subtract(p.get(0), lower), p.get(1));
      case LOGNORMAL -> prior.truncated() ? List.of() : p;
      case EXPONENTIAL -> List.of(log(p.get(0)), constant(1));
      case GAMMA -> List.of(log(divide(p.get(0), p.get(1))), gammaLogSd(p.get(0)));
      case INVERSE_GAMMA -> List.of(log(divide(p.get(1), p.get(0))), gammaLogSd(p.get(0)));
      default -> List.of();
    };
  }

  /** √ψ′(shape), to within a sixth. */
  private static Expression gammaLogSd(Expression shape) {
    return divide(apply(Operator.SQRT, add(shape, constant(0.7))), shape);
  }

  /** Right in both limits: a narrow normal far above the bound, and an exponential far below it. */
  private static List<Expression> aboveBound(Expression height, Expression sd) {
    Expression root =
        apply(
            Operator.SQRT, add(multiply(height, height), multiply(constant(2), multiply(sd, sd))));
    Expression typical = divide(add(height, root), constant(2));
    return List.of(log(typical), divide(sd, add(typical, sd)));
  }

  private static Expression log(Expression x) {
    return apply(Operator.LOG, x);
  }
}
