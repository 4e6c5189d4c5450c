package org.backwind.inference.collapsed;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.inference.Draws;
import org.backwind.linalg.Linalg;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.Condition;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.Variable;
import org.backwind.model.expression.Tape;
import org.backwind.model.gaussian.Normals;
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

  private static final int DRAWS_PER_TASK = 256;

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
          Point point = new Point(new Draws(1, 1, hyperparameters));
          return point.moveTo(0) && Linalg.EPSILON * point.evaluator.rounding() < TOLERANCE;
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
    long[] seeds =
        new SplittableRandom(seed).longs(Tiled.pieces(draws.count(), DRAWS_PER_TASK)).toArray();
    Parallel.forRanges(
        draws.count(),
        DRAWS_PER_TASK,
        (from, to) ->
            Workspace.run(() -> fill(draws, from, to, Normals.of(seeds[from / DRAWS_PER_TASK]))));
    return draws;
  }

  private void fill(Draws draws, int from, int to, ContinuousSampler normal) {
    Point point = new Point(draws);
    Matrix innovations = Matrix.zeros(to - from, columns.layout().size());
    Matrix scales = Matrix.zeros(to - from, columns.unknowns());
    double[] z = new double[columns.unknowns()];
    double[] sd = new double[columns.unknowns()];
    for (int draw = from; draw < to; draw++) {
      Parallel.checkCancelled();
      if (!point.moveTo(draw)) {
        throw new IllegalStateException("a draw of the hyperparameters has no density");
      }
      Workspace.run(() -> point.evaluator.draw(point.inputs, normal, z));
      Matrix row = innovations.rows(draw - from, draw - from + 1);
      row.columns(0, z.length).putRow(0, z);
      row.columns(z.length, row.columns()).putRow(0, point.inputs.of(columns.tail()));
      for (Part part : columns.parts()) {
        double[] scale = point.inputs.of(part.scale());
        for (int i = 0, j = columns.offset(part); i < part.size(); i++, j++) {
          sd[j] = part.shape()[i] * scale[scale.length == 1 ? 0 : i];
        }
        if (!part.lengthsKnown()) {
          part.withRoot(
              point.inputs.each(part.lengths()), root -> root.apply(columns.of(part, row)));
        }
      }
      scales.putRow(draw - from, sd);
    }
    columns.parts().stream()
        .filter(Part::lengthsKnown)
        .forEach(part -> part.root().get().apply(columns.of(part, innovations)));
    for (int draw = from; draw < to; draw++) {
      double[] e = innovations.getRow(draw - from);
      scales.getRow(draw - from, sd);
      for (int j = 0; j < sd.length; j++) {
        e[j] *= sd[j];
      }
      double[] x = columns.state().at(e);
      for (Part part : columns.parts()) {
        System.arraycopy(
            x,
            columns.offset(part),
            draws.of(part.variable().name()),
            draw * part.size(),
            part.size());
      }
    }
  }

  /** An evaluator at one of some draws of the hyperparameters. */
  private final class Point {
    private final Draws draws;
    private final Tape tape = new Tape(likelihood.arguments(), 1);
    private final Inputs inputs = new Inputs(likelihood.arguments());
    private final Form.Evaluator evaluator = form.evaluator();

    Point(Draws draws) {
      this.draws = draws;
    }

    /** Returns whether the density there is positive. */
    boolean moveTo(int draw) {
      split
          .hyperparameters()
          .forEach(v -> tape.set(v.name(), 0, draws.of(v.name()), draw * v.size()));
      tape.forward();
      likelihood
          .arguments()
          .forEach(input -> Vectors.copy(tape.slots(input).value()[0], inputs.of(input)));
      return Double.isFinite(likelihood.evaluate(evaluator, inputs));
    }
  }
}
