package org.backwind.model.density;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;
import org.backwind.model.Variable;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;

/**
 * What is known of the posterior when its coordinates are chosen. It changes how fast the sampler
 * mixes and never what it converges to. Each map is by variable, and may lack any.
 *
 * @param typical a value near the posterior's centre
 * @param spread the posterior sd, for flat variables, whose priors give no scale
 * @param dataSd the sd that the observations alone would give each element, the others being known
 * @param pull the precision of each element, or of its log, from everything but its own prior
 * @param warps from the coordinates of a whitened variable to its noise
 * @param centred the correlated variables whose coordinates are their own values, not their noise
 * @param straight whether every link is a line, so that a step means the same everywhere
 */
public record Tuning(
    Map<String, double[]> typical,
    Map<String, double[]> spread,
    Map<String, double[]> dataSd,
    Map<String, double[]> pull,
    Map<String, List<Warp>> warps,
    Set<String> centred,
    boolean straight) {
  public static final Tuning NONE =
      new Tuning(Map.of(), Map.of(), Map.of(), Map.of(), Map.of(), Set.of(), false);

  public static Tuning of(
      Map<String, double[]> typical, Map<String, double[]> spread, Map<String, double[]> dataSd) {
    return new Tuning(typical, spread, dataSd, Map.of(), Map.of(), Set.of(), false);
  }

  public Tuning centring(Set<String> variables) {
    return new Tuning(typical, spread, dataSd, pull, warps, variables, straight);
  }

  /**
   * With some variables in their priors' own coordinates, which follow their parents fully, and
   * with all noise as it is.
   */
  public Tuning loosened(Map<String, double[]> newTypical, Set<String> variables) {
    Map<String, double[]> others = new HashMap<>(dataSd);
    others.keySet().removeAll(variables);
    return new Tuning(newTypical, spread, others, Map.of(), Map.of(), centred, straight);
  }

  public Tuning recentred(
      Map<String, double[]> newTypical,
      Map<String, double[]> newDataSd,
      Map<String, double[]> newPull) {
    return new Tuning(newTypical, spread, newDataSd, newPull, Map.of(), centred, straight);
  }

  public Tuning warping(Map<String, List<Warp>> newWarps) {
    return new Tuning(typical, spread, dataSd, pull, newWarps, centred, straight);
  }

  public Tuning straightened() {
    return new Tuning(typical, spread, dataSd, pull, warps, centred, true);
  }

  /** The name in {@code pull} of that on all of a centred variable's elements moving as one. */
  public static String common(String variable) {
    return "all of " + variable;
  }

  /** An expression's typical value, for each element of a variable. */
  public double[] each(Variable variable, Expression expression) {
    return Expressions.evaluate(Expressions.repeat(expression, variable.size()), typical);
  }

  /** The share of an element's precision that comes from a prior with this sd. */
  double priorShare(Variable variable, int element, double sd) {
    return 1 / (1 + lookUp(pull, variable, element, 0) * sd * sd);
  }

  /** Sets one element, and leaves any that were not known as NaN. */
  public static void put(
      Map<String, double[]> values, Variable variable, int element, double value) {
    values
            .computeIfAbsent(
                variable.name(),
                name -> DoubleStream.generate(() -> Double.NaN).limit(variable.size()).toArray())[
            element] =
        value;
  }

  public static double lookUp(
      Map<String, double[]> values, Variable variable, int element, double otherwise) {
    double[] known = values.get(variable.name());
    return known == null || Double.isNaN(known[element]) ? otherwise : known[element];
  }
}
