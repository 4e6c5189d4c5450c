package org.backwind.inference.query;

import static org.backwind.model.expression.Expressions.add;
import static org.backwind.model.expression.Expressions.constant;
import static org.backwind.model.expression.Expressions.subtract;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.backwind.inference.diagnostics.Convergence;
import org.backwind.inference.query.Answer.Measurements;
import org.backwind.inference.summary.Estimate;
import org.backwind.inference.summary.Marginals;
import org.backwind.inference.summary.Moments;
import org.backwind.inference.summary.Numbers;
import org.backwind.inference.summary.Sites;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.RowBlocks;
import org.backwind.linalg.SparseMatrix;
import org.backwind.model.Derived;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.Observations.Term;
import org.backwind.model.PerRow;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.simulation.HeapProducts;
import org.backwind.model.simulation.Points;
import org.jspecify.annotations.Nullable;

/**
 * What the sites would have measured: the observations, plus the change that an intervention makes.
 */
final class SiteResponse {
  private final Marginals marginals;
  private final Observations observations;
  private final Counterfactual world;
  private final List<String> names;

  /** Row s averages the observations of site s. */
  private final SparseMatrix averages;

  SiteResponse(Marginals marginals, Observations observations, Counterfactual world) {
    this.marginals = marginals;
    this.observations = observations;
    this.world = world;
    Map<String, int[]> sites =
        Sites.rows(
            observations,
            row -> observations.design() || !Double.isNaN(observations.values()[row]));
    names = List.copyOf(sites.keySet());
    List<int[]> rows = List.copyOf(sites.values());
    averages =
        SparseMatrix.ofRows(
            rows.size(),
            observations.rows(),
            (weights, s) ->
                Arrays.stream(rows.get(s))
                    .forEach(row -> weights.add(row, 1.0 / rows.get(s).length)));
  }

  static long memoryBytes(Model model) {
    Observations observations = model.observations();
    return observations == null ? 0 : RescaledErrors.memoryBytes(observations);
  }

  /** Null if no row has a value. */
  @Nullable Measurements measure() {
    if (names.isEmpty()) {
      return null;
    }
    return RescaledErrors.apply(observations, world) ? rowByRow() : linear();
  }

  /** With the errors as they were, a site's change is linear in the changes of the sources. */
  private Measurements linear() {
    PerRow offset = observations.offset();
    double[] values = observations.values().clone();
    Expression change = constant(new double[names.size()]);
    for (Term term : observations.terms()) {
      if (world.changes(term.source())) {
        change = add(change, contribute(term.sensitivity(), term.source(), values));
      }
    }
    if (world.changes(offset.source())) {
      int[] elements = IntStream.range(0, values.length).map(offset::element).toArray();
      MatrixSource selector = SparseMatrix.selector(elements, offset.source().size());
      change = add(change, contribute(selector, offset.source(), values));
    }
    double[] measured = averages.times(observations.values());
    return new Measurements(
        Numbers.list(measured),
        marginals.estimate(subject(add(change, constant(measured)))),
        marginals.estimate(subject(change)),
        Numbers.list(values));
  }

  /** Adds one term's mean change to each row's value, and returns its change at each site. */
  private Expression contribute(MatrixSource sensitivity, Expression source, double[] values) {
    Expression change =
        Expressions.repeat(subtract(world.of(source), source), sensitivity.columns());
    double[] byRow = HeapProducts.of(sensitivity, marginals.mean(change));
    Arrays.setAll(values, row -> values[row] + byRow[row]);
    return Expressions.product(bySite(sensitivity), change);
  }

  private MatrixSource bySite(MatrixSource sensitivity) {
    if (sensitivity instanceof SparseMatrix sparse) {
      return averages.times(sparse);
    }
    int width = sensitivity.columns();
    int[] site = new int[observations.rows()];
    double[] weight = new double[observations.rows()];
    for (int s = 0; s < names.size(); s++) {
      for (int e = averages.start(s); e < averages.start(s + 1); e++) {
        site[averages.column(e)] = s;
        weight[averages.column(e)] = averages.value(e);
      }
    }
    double[] means = new double[Math.multiplyExact(names.size(), width)];
    RowBlocks.inOrder(
        sensitivity,
        0,
        observations.rows(),
        (first, count, block) -> {
          for (int row = first; row < first + count; row++) {
            for (int j = 0; j < width && weight[row] > 0; j++) {
              means[site[row] * width + j] += weight[row] * block[(row - first) * width + j];
            }
          }
        });
    return MatrixSource.of(names.size(), width, means);
  }

  private Measurements rowByRow() {
    Points draws = marginals.thinned(RescaledErrors.draws(observations));
    double[] values = new RescaledErrors(observations, draws, world).values();
    double[] measured = averages.times(observations.values());
    double[] would = HeapProducts.of(averages, values);
    double[] change = new double[would.length];
    Arrays.setAll(change, k -> would[k] - measured[k % measured.length]);
    return new Measurements(
        Numbers.list(measured),
        estimate(would, draws.count()),
        estimate(change, draws.count()),
        Numbers.list(Moments.mean(values, observations.rows())));
  }

  private Estimate estimate(double[] draws, int count) {
    int chains = marginals.drawShape()[0];
    return Estimate.sampled(
        subject(constant(0)),
        Convergence.ofElements(draws, chains, count / chains),
        Moments.missing(names.size()),
        Estimate.Origin.CHAINS);
  }

  private Derived subject(Expression expression) {
    return new Derived("sites", expression, names, observations.labels().units());
  }
}
