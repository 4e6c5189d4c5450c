package org.backwind.inference.collapsed;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.backwind.inference.Draws;
import org.backwind.linalg.Linalg;
import org.backwind.linalg.Workspace;
import org.backwind.model.Condition;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.Variable;
import org.jspecify.annotations.Nullable;

/**
 * A model whose state is Gaussian given a few hyperparameters. Sampling those alone, and then
 * drawing the state exactly, avoids the funnels between the two and the cost of a large state.
 */
public final class Collapsed {
  private static final int MOST_HYPERPARAMETERS = 512;

  /** The most values that the dense matrices of one evaluator may have (256 MB). */
  private static final double MOST_VALUES = 1 << 25;

  /** The rounding error that the log density may have. */
  private static final double TOLERANCE = 1e-4;

  /** BLAS does about this many operations while a tape handles one element. */
  private static final double FLOPS_PER_ELEMENT = 1000;

  private final Model model;
  private final Split split;
  private final Columns columns;
  private final Form form;
  private final MarginalLikelihood likelihood;

  private Collapsed(Model model, Split split, Columns columns, Form form) {
    this.model = model;
    this.split = split;
    this.columns = columns;
    this.form = form;
    likelihood = MarginalLikelihood.of(form, columns);
  }

  /**
   * The cheapest way to integrate out a model's state, or null if there is none. Its matrices are
   * made when first needed, and belong to the workspace that is open now.
   */
  public static @Nullable Collapsed plan(Model model) {
    return plans(model).stream()
        .min(Comparator.comparingDouble(Collapsed::flopsPerEvaluation))
        .filter(plan -> plan.columns.determinesFlats())
        .orElse(null);
  }

  static List<Collapsed> plans(Model model) {
    Observations observations = model.observations();
    Split split =
        observations == null || observations.design() ? null : Split.of(model, observations);
    if (observations == null || split == null) {
      return List.of();
    }
    double m = observations.fittedRows().length;
    double n = Split.size(split.state());
    int hyperparameters = Split.size(split.hyperparameters());
    if (m == 0 || n == 0 || hyperparameters == 0 || hyperparameters > MOST_HYPERPARAMETERS) {
      return List.of();
    }
    List<Part> parts = split.state().stream().map(Part::of).toList();
    List<Collapsed> plans = new ArrayList<>();
    if (m * (m + n) <= MOST_VALUES) {
      ObservationForm form = ObservationForm.of(observations, parts, split.linear());
      plans.add(new Collapsed(model, split, form.columns(), form));
    }
    ErrorGroups groups = ErrorGroups.of(observations);
    if (groups != null
        && parts.stream().allMatch(Part::diagonal)
        && n * (4 * n + Math.min(m, groups.size() * n)) <= MOST_VALUES) {
      Columns columns = Columns.of(observations, parts, split.linear());
      Stream.concat(
              Stream.of(new StateForm(columns, groups)),
              Stream.ofNullable(SpectralForm.of(columns, groups)))
          .forEach(form -> plans.add(new Collapsed(model, split, columns, form)));
    }
    return plans;
  }

  /** The hyperparameters with their priors and conditions, and the marginal likelihood. */
  public Model hyperModel() {
    List<Condition> conditions = new ArrayList<>(model.conditions());
    conditions.add(new Condition.LogLikelihood("/observations", likelihood));
    return new Model(split.hyperparameters(), null, List.of(), List.of(), conditions);
  }

  /** About how many operations the marginal likelihood and its gradient take at one point. */
  public double flopsPerEvaluation() {
    return form.flops();
  }

  /** The same for the density of the whole model, whose every row and element has a fixed cost. */
  public double uncollapsedFlops() {
    double m = columns.design().rows();
    double roots = columns.parts().stream().mapToDouble(Part::rootFlops).sum();
    return 2 * m * columns.unknowns() + 2 * roots + FLOPS_PER_ELEMENT * (m + columns.unknowns());
  }

  /** Whether rounding leaves the marginal likelihood accurate near these hyperparameters. */
  public boolean accurateAt(Map<String, double[]> hyperparameters) {
    return Workspace.scoped(
        () -> {
          Point point = new Point(likelihood, new Draws(1, 1, hyperparameters));
          Form.Evaluator evaluator = form.evaluator();
          return Double.isFinite(likelihood.evaluate(evaluator, point.at(0)))
              && Linalg.EPSILON * evaluator.rounding() < TOLERANCE;
        });
  }

  /** Draws of every variable: for each draw of the hyperparameters, an exact draw of the state. */
  public Draws complete(Draws hyperparameters, long seed) {
    Map<String, double[]> values = new LinkedHashMap<>();
    for (Variable v : model.variables()) {
      boolean known = split.hyperparameters().stream().anyMatch(h -> h.name().equals(v.name()));
      values.put(
          v.name(),
          known
              ? hyperparameters.of(v.name())
              : new double[Math.multiplyExact(hyperparameters.count(), v.size())]);
    }
    Draws draws = new Draws(hyperparameters.chains(), hyperparameters.length(), values);
    Workspace.run(() -> new Completion(columns, form, likelihood, draws).fill(seed));
    return draws;
  }
}
