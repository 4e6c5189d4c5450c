package org.backwind.inference.summary;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.backwind.inference.analytic.GaussianPosterior;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;
import org.backwind.model.Layout;
import org.backwind.model.Observations;
import org.backwind.model.Variable;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.gaussian.Affine;
import org.backwind.model.simulation.Points;

/**
 * How much of the posterior comes from the prior: the averaging kernel and what follows from it.
 */
sealed interface PriorInfluence {
  /**
   * The change of a total's posterior mean over that of its prior mean, when the prior means of the
   * variables that it uses are all scaled by one factor.
   */
  double[] sensitivity(Expression total);

  /** Row after row, with the variables in the model's order. */
  double[] averagingKernel();

  double dofs();

  double priorCost();

  /**
   * For either engine.
   *
   * @param draws about how many draws of a sampled posterior to use
   */
  static PriorInfluence of(Marginals marginals, int draws) {
    return marginals instanceof ExactMarginals exact
        ? new Exact(exact, exact.gaussian(), new HashMap<>())
        : new Sampled(marginals, marginals.thinned(draws));
  }

  /**
   * In closed form.
   *
   * @param moves of the posterior mean, by the variables whose prior means are scaled. Totals
   *     mostly share them.
   */
  record Exact(Marginals marginals, GaussianPosterior gaussian, Map<Set<String>, double[]> moves)
      implements PriorInfluence {
    @Override
    public double[] sensitivity(Expression total) {
      Layout layout = Layout.of(marginals.model().variables());
      Affine form = Affine.of(total, layout);
      if (form == null) {
        return Numbers.missing(total.size());
      }
      double[] moved =
          form.slope()
              .times(
                  moves.computeIfAbsent(
                      Expressions.variables(total), names -> move(names, layout)));
      double[] priorMean = marginals.priorMean(total);
      Arrays.setAll(moved, i -> moved[i] / priorMean[i]);
      return moved;
    }

    private double[] move(Set<String> variables, Layout layout) {
      double[] shift = new double[layout.size()];
      for (String name : variables) {
        double[] mean = marginals.priorMean(marginals.model().variable(name).reference());
        for (int i = 0; i < mean.length; i++) {
          shift[layout.offset(name) + i] = Double.isNaN(mean[i]) ? 0 : mean[i];
        }
      }
      return gaussian.movedBy(shift);
    }

    @Override
    public double[] averagingKernel() {
      return gaussian.averagingKernel().toArray();
    }

    @Override
    public double dofs() {
      return gaussian.dofs();
    }

    @Override
    public double priorCost() {
      return gaussian.priorCost();
    }
  }

  /** From covariances with each prior's pull. */
  final class Sampled implements PriorInfluence {
    /** A sensitivity runs from 0 to 1, so one with a larger standard error says nothing. */
    private static final double MOST_ERROR = 0.25;

    private final Marginals marginals;
    private final Points draws;
    private final Map<String, PriorPull> pulls = new HashMap<>();

    private Sampled(Marginals marginals, Points draws) {
      this.marginals = marginals;
      this.draws = draws;
    }

    private PriorPull pull(String variable) {
      return pulls.computeIfAbsent(
          variable, name -> PriorPull.of(marginals.model().variable(name), draws, marginals));
    }

    @Override
    public double[] sensitivity(Expression total) {
      int count = draws.count();
      double[] score = new double[count];
      for (String name : Expressions.variables(total)) {
        double[] part = pull(name).byScale();
        Arrays.setAll(score, draw -> score[draw] + part[draw]);
      }
      Moments scores = Moments.of(score, 1);
      double[] values = draws.evaluate(total);
      Moments moments = Moments.of(values, total.size());
      double[] priorMean = marginals.priorMean(total);
      double[] sensitivity = new double[total.size()];
      for (int i = 0; i < sensitivity.length; i++) {
        double sum = 0;
        for (int draw = 0; draw < count; draw++) {
          sum +=
              (values[draw * total.size() + i] - moments.mean()[i])
                  * (score[draw] - scores.mean()[0]);
        }
        double error = moments.sd()[i] * scores.sd()[0] / Math.sqrt(count) / Math.abs(priorMean[i]);
        sensitivity[i] = error < MOST_ERROR ? sum / (count - 1) / priorMean[i] : Double.NaN;
      }
      return sensitivity;
    }

    @Override
    public double[] averagingKernel() {
      List<Variable> variables = marginals.model().variables();
      Layout layout = Layout.of(variables);
      Matrix kernel = Matrix.identity(layout.size());
      for (Variable row : variables) {
        for (int i : row.fixedElements()) {
          kernel.add(layout.offset(row.name()) + i, layout.offset(row.name()) + i, -1);
        }
        for (Variable column : variables) {
          int top = layout.offset(row.name());
          int left = layout.offset(column.name());
          Matrix block = kernel.block(top, top + row.size(), left, left + column.size());
          Workspace.run(
              () ->
                  Tiled.gemm(
                      -1.0 / (draws.count() - 1),
                      Marginals.centred(pull(row.name()).state(), row.size()).t(),
                      Marginals.centred(pull(column.name()).pull(), column.size()),
                      1,
                      block));
        }
      }
      return kernel.toArray();
    }

    @Override
    public double dofs() {
      return state().mapToDouble(PriorPull::dofs).sum();
    }

    @Override
    public double priorCost() {
      return state().mapToDouble(PriorPull::cost).sum();
    }

    /** The variables that the modelled values use, which leaves out those that only set errors. */
    private Stream<PriorPull> state() {
      Observations observations = marginals.model().observations();
      if (observations == null) {
        return Stream.empty();
      }
      return Stream.concat(
              observations.terms().stream().map(Observations.Term::source),
              Stream.of(observations.offset().source()))
          .flatMap(source -> Expressions.variables(source).stream())
          .distinct()
          .map(this::pull);
    }
  }
}
