package org.backwind.job.sense;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.backwind.model.Model;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;

/** Roughly how far the priors let each element go. What cannot be told is NaN. */
final class Extents {
  /** Beyond this many variables in one function, moving them one at a time costs too much. */
  private static final int MOST_MOVED = 8;

  /** Quantiles that need a root finder are not worth it for more elements than this. */
  private static final int MOST_SEARCHED = 20_000;

  private static final Set<Family> SEARCHED =
      Set.of(Family.GAMMA, Family.INVERSE_GAMMA, Family.BETA, Family.STUDENT_T);

  record Extent(double[] low, double[] centre, double[] high) {}

  private final Map<String, Extent> variables = new HashMap<>();
  private final double tail;

  /**
   * @param tail the probability beyond each end; at 0.5 the ends are the medians too
   */
  Extents(Model model, double tail) {
    this.tail = tail;
    model.parentsFirst().forEach(variable -> variables.put(variable.name(), extent(variable)));
  }

  private Extent extent(Variable variable) {
    Prior prior = variable.prior();
    boolean varied =
        prior.parameters().stream().anyMatch(parameter -> parameter.size() > MOST_SEARCHED);
    if (varied && SEARCHED.contains(prior.family())) {
      return unknown(variable.size());
    }
    Function<Double, Extent> quantile =
        p -> over(prior.parents(), parents -> Marginals.of(variable, parents, m -> m.quantile(p)));
    Extent median = quantile.apply(0.5);
    if (tail == 0.5) {
      return median;
    }
    // A vague prior such as uniform(0, 1e9) is meant to allow values right down to its bound.
    boolean reachesBound =
        prior.family() != Family.LOGNORMAL
            && (prior.lower() != null
                || prior.family() == Family.UNIFORM
                || prior.family().supportLower() == 0);
    return new Extent(
        quantile.apply(reachesBound ? 1e-15 : tail).low(),
        median.centre(),
        quantile.apply(1 - tail).high());
  }

  Extent of(Expression expression) {
    return over(
        Expressions.variables(expression), values -> Expressions.evaluate(expression, values));
  }

  /** The range of a function as its variables go to their ends, singly and all together. */
  private Extent over(Set<String> names, Function<Map<String, double[]>, double[]> function) {
    double[] centre = function.apply(at(names, Set.of(), Extent::centre));
    if (tail == 0.5) {
      return new Extent(centre, centre, centre);
    }
    if (names.size() > MOST_MOVED) {
      return unknown(centre.length);
    }
    List<Set<String>> moves = new ArrayList<>(names.stream().map(Set::of).toList());
    if (names.size() > 1) {
      moves.add(names);
    }
    double[] low = centre.clone();
    double[] high = centre.clone();
    for (Set<String> moved : moves) {
      for (Function<Extent, double[]> end :
          List.<Function<Extent, double[]>>of(Extent::low, Extent::high)) {
        double[] values = function.apply(at(names, moved, end));
        Arrays.setAll(low, i -> Math.min(low[i], values[i]));
        Arrays.setAll(high, i -> Math.max(high[i], values[i]));
      }
    }
    return new Extent(low, centre, high);
  }

  private Map<String, double[]> at(
      Set<String> names, Set<String> moved, Function<Extent, double[]> end) {
    Map<String, double[]> values = new HashMap<>();
    for (String name : names) {
      Extent extent = Objects.requireNonNull(variables.get(name));
      values.put(name, moved.contains(name) ? end.apply(extent) : extent.centre());
    }
    return values;
  }

  private static Extent unknown(int size) {
    double[] unknown = new double[size];
    Arrays.fill(unknown, Double.NaN);
    return new Extent(unknown, unknown, unknown);
  }
}
