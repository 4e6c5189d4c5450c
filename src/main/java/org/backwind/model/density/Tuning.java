package org.backwind.model.density;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.backwind.linalg.Workspace;
import org.backwind.model.Layout;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expressions;

/**
 * What is known of the posterior when its coordinates are chosen. It changes how fast the sampler
 * mixes and never what it converges to. Each map is by variable, and may lack any.
 *
 * @param typical a value near the posterior's centre
 * @param spread the posterior sd, for flat variables, whose priors give no scale
 * @param dataSd the sd that the observations alone would give each element, the others being known
 * @param pull the precision of each element, or of its log, from everything but its own prior
 * @param centred the correlated variables whose coordinates are their own values, not their noise
 * @param straight whether every link is a line, so that a step means the same everywhere
 */
public record Tuning(
    Map<String, double[]> typical,
    Map<String, double[]> spread,
    Map<String, double[]> dataSd,
    Map<String, double[]> pull,
    Set<String> centred,
    boolean straight) {
  public static final Tuning NONE =
      new Tuning(Map.of(), Map.of(), Map.of(), Map.of(), Set.of(), false);

  /** A larger correlated variable keeps its noise as coordinates, which a low-rank metric needs. */
  private static final int MOST_CENTRED = 1000;

  /**
   * Limits on a correlated element's precision given the others. Past the first, the links bend the
   * prior more than they straighten the data.
   */
  private static final double SUPPLE = 500;

  private static final double INVERTIBLE = 1e4;

  public static Tuning of(
      Space space,
      Map<String, double[]> typical,
      Map<String, double[]> spread,
      Map<String, double[]> dataSd) {
    Layout layout = space.continuous();
    Set<String> centred = new HashSet<>();
    for (Variable variable : space.model().variables()) {
      PriorCorrelation correlation = space.correlation(variable);
      if (correlation != null
          && variable.size() <= MOST_CENTRED
          && !space.conditioning().support().cuts(variable, layout.offset(variable.name()))
          && suitsCentring(variable, correlation, layout.size(), typical, dataSd)) {
        centred.add(variable.name());
      }
    }
    return new Tuning(typical, spread, dataSd, Map.of(), centred, false);
  }

  /**
   * In a lognormal's noise, the sums that the data constrain are curved. For a normal, its values
   * and its noise are equally good coordinates unless they make a funnel.
   */
  private static boolean suitsCentring(
      Variable variable,
      PriorCorrelation correlation,
      int dimension,
      Map<String, double[]> typical,
      Map<String, double[]> dataSd) {
    if (variable.prior().family() != Family.LOGNORMAL && variable.prior().parents().isEmpty()) {
      return false;
    }
    double stiffest =
        Arrays.stream(Workspace.scoped(() -> correlation.inverse(typical).diagonal()))
            .max()
            .orElseThrow();
    boolean seen = dataSd.containsKey(variable.name());
    return (seen && dimension <= MOST_CENTRED && correlation.known() && stiffest < SUPPLE)
        || (stiffest < INVERTIBLE && dataDominate(variable, typical, dataSd));
  }

  private static boolean dataDominate(
      Variable variable, Map<String, double[]> typical, Map<String, double[]> dataSd) {
    Prior prior = variable.prior();
    boolean logs = prior.family() == Family.LOGNORMAL;
    double[] sd =
        Expressions.evaluate(
            Expressions.repeat(prior.parameters().get(1), variable.size()), typical);
    IntPredicate narrowed =
        i ->
            lookUp(dataSd, variable, i, Double.POSITIVE_INFINITY)
                < sd[i] * (logs ? lookUp(typical, variable, i, 0) : 1);
    return IntStream.range(0, sd.length).filter(narrowed).count() > sd.length / 3;
  }

  /** With some variables in their priors' own coordinates, which follow their parents fully. */
  public Tuning loosened(Map<String, double[]> newTypical, Set<String> variables) {
    Map<String, double[]> others = new HashMap<>(dataSd);
    others.keySet().removeAll(variables);
    return new Tuning(newTypical, spread, others, Map.of(), centred, straight);
  }

  public Tuning recentred(
      Map<String, double[]> newTypical,
      Map<String, double[]> newDataSd,
      Map<String, double[]> newPull) {
    return new Tuning(newTypical, spread, newDataSd, newPull, centred, straight);
  }

  public Tuning straightened() {
    return new Tuning(typical, spread, dataSd, pull, centred, true);
  }

  /** The name in {@code pull} of that on all of a centred variable's elements moving as one. */
  public static String common(String variable) {
    return "all of " + variable;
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
