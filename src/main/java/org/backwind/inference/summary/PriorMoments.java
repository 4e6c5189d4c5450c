package org.backwind.inference.summary;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.backwind.inference.diagnostics.ParetoTail;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.SparseMatrix;
import org.backwind.model.Correlation;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.distribution.Marginal;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.gaussian.Affine;
import org.backwind.model.simulation.Points;
import org.backwind.model.simulation.PriorSampler;
import org.backwind.model.simulation.PriorValues;
import org.jspecify.annotations.Nullable;

/**
 * The prior mean and sd of any expression. A variable's departure from its mean given its parents
 * is uncorrelated with all that comes before it. So if the expression is affine in its last
 * variable, that variable adds a variance and gives way to its mean. What is left over is
 * simulated.
 */
final class PriorMoments {
  private static final int SIMULATED_VALUES = 1 << 19;
  private static final int LEAST_DRAWS = 400;
  private static final int MOST_DRAWS = 8000;

  /** A correlation that is refactored or swept for each draw may cost this many entries in all. */
  private static final double CORRELATION_ENTRIES = 2e7;

  /** What setting up one factorisation costs, in entries. */
  private static final double ENTRIES_PER_CALL = 2e4;

  private static final int MOST_BOUNDED_AND_CORRELATED = 1000;

  /**
   * Tail shapes past which a simulated sd, or mean, says nothing. They cease to exist at ½ and 1.
   */
  private static final double NO_SD = 0.6;

  private static final double NO_MEAN = 0.8;

  private final Model model;
  private final long seed;
  private final Map<Object, Moments> known = new HashMap<>();
  private final Map<List<Variable>, Points> simulations = new HashMap<>();
  private final Map<String, Moments> elements = new HashMap<>();

  PriorMoments(Model model, long seed) {
    this.model = model;
    this.seed = seed;
  }

  Moments of(Expression expression) {
    Object key = SampledMarginals.key(expression);
    Moments moments = known.get(key);
    if (moments == null) {
      moments = compute(expression);
      known.put(key, moments);
    }
    return moments;
  }

  private Moments compute(Expression expression) {
    Set<String> used = Expressions.variables(expression);
    if (used.isEmpty()) {
      return new Moments(Expressions.evaluate(expression, Map.of()), new double[expression.size()]);
    }
    List<Variable> ordered = PriorSampler.withAncestors(model, used);
    Variable last = ordered.get(ordered.size() - 1);
    Affine form = Affine.of(expression, Layout.of(List.of(last)));
    double[] variance = form == null ? null : variance(last, form.slope());
    if (variance == null) {
      return simulated(expression, ordered);
    }
    Expression mean =
        last.prior().parents().isEmpty()
            ? Expressions.constant(elements(last).mean())
            : Expressions.repeat(last.prior().parameters().get(0), last.size());
    Moments rest = of(Expressions.substitute(expression, Map.of(last.name(), mean)));
    Arrays.setAll(variance, i -> Math.sqrt(variance[i] + rest.sd()[i] * rest.sd()[i]));
    return new Moments(rest.mean(), variance);
  }

  /**
   * Of each row of weights times a variable's departure from its mean; null if not in closed form.
   */
  private double @Nullable [] variance(Variable variable, SparseMatrix weights) {
    Prior prior = variable.prior();
    Correlation correlation = prior.correlation();
    boolean diagonal =
        correlation == null
            || IntStream.range(0, weights.rows())
                .allMatch(row -> weights.start(row + 1) - weights.start(row) <= 1);
    if (correlation != null && prior.truncated()) {
      return null;
    }
    double[] sd;
    if (prior.parents().isEmpty()) {
      sd = elements(variable).sd();
    } else if (prior.family() == Family.NORMAL
        && !prior.truncated()
        && (diagonal || isCommonFactor(prior.parameters().get(1)))) {
      Moments spread = of(Expressions.repeat(prior.parameters().get(1), variable.size()));
      sd = new double[variable.size()];
      Arrays.setAll(sd, i -> Math.hypot(spread.mean()[i], spread.sd()[i]));
    } else {
      return null;
    }
    return diagonal
        ? WeightedVariance.independent(weights, sd)
        : WeightedVariance.correlated(weights, sd, prior);
  }

  /** Whether sds are known numbers times one common factor, so that E σᵢσⱼ = √(E σᵢ²·E σⱼ²). */
  private boolean isCommonFactor(Expression sd) {
    if (sd.size() == 1 || sd instanceof Constant) {
      return true;
    }
    Layout layout = Layout.of(Expressions.variables(sd).stream().map(model::variable).toList());
    Affine form = layout.size() == 1 ? Affine.of(sd, layout) : null;
    return form != null && Arrays.stream(form.constant()).allMatch(c -> c == 0);
  }

  /** Of a variable with no parents. */
  private Moments elements(Variable variable) {
    return elements.computeIfAbsent(
        variable.name(),
        name -> {
          PriorValues prior = new PriorValues(variable.prior(), new Points(1, Map.of()));
          Moments moments = Moments.missing(variable.size());
          for (int i = 0; i < variable.size(); i++) {
            Parallel.checkCancelled();
            boolean repeats = i > 0 && prior.sameAsBefore(0, i);
            Marginal marginal = prior.marginal(0, i);
            moments.mean()[i] = repeats ? moments.mean()[i - 1] : marginal.mean();
            moments.sd()[i] = repeats ? moments.sd()[i - 1] : marginal.sd();
          }
          return moments;
        });
  }

  private Moments simulated(Expression expression, List<Variable> variables) {
    double count = Math.min(MOST_DRAWS, SIMULATED_VALUES / Layout.of(variables).size());
    for (Variable variable : variables) {
      Prior prior = variable.prior();
      Correlation correlation = prior.correlation();
      if (correlation != null
          && prior.truncated()
          && variable.size() > MOST_BOUNDED_AND_CORRELATED) {
        return Moments.missing(expression.size());
      }
      if (correlation != null && (prior.truncated() || !WeightedVariance.fixed(correlation))) {
        count =
            Math.min(
                count, CORRELATION_ENTRIES / (Math.pow(variable.size(), 2) + ENTRIES_PER_CALL));
      }
    }
    int draws = (int) Math.max(LEAST_DRAWS, count);
    Points points = simulations.computeIfAbsent(variables, v -> PriorSampler.draw(v, draws, seed));
    return ofDraws(points.evaluate(expression), expression.size());
  }

  /** The moments of independent draws, less those for which the tail is too heavy. */
  static Moments ofDraws(double[] draws, int size) {
    Moments moments = Moments.of(draws, size);
    Parallel.forEach(
        size,
        i -> {
          double[] column = new double[draws.length / size];
          Arrays.setAll(column, draw -> draws[draw * size + i]);
          double shape = Double.isFinite(moments.sd()[i]) ? ParetoTail.shapeOf(column) : 1;
          // An infinite shape comes from a few values above many equal ones: a rare event.
          moments.sd()[i] *= shape > NO_SD && Double.isFinite(shape) ? Double.NaN : 1;
          moments.mean()[i] *= shape > NO_MEAN && Double.isFinite(shape) ? Double.NaN : 1;
        });
    return moments;
  }
}
