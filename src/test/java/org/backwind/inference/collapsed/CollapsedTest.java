package org.backwind.inference.collapsed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.backwind.linalg.Dense.assertClose;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.backwind.inference.Draws;
import org.backwind.inference.analytic.DenseReference;
import org.backwind.inference.analytic.RandomJob;
import org.backwind.linalg.Dense;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Workspace;
import org.backwind.model.Condition;
import org.backwind.model.Model;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Tape;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CollapsedTest {
  private static final String POSITIVE = "{distribution: 'uniform', lower: 0.1, upper: 5";

  /** The first seeds infer little, so that the state-space forms apply to them too. */
  private static Model model(int seed) {
    RandomJob job = new RandomJob(seed, seed % 3 == 0 ? 12 : 80);
    job.matrix("Hc", job.values("y").length, 20);
    boolean simple = seed < 6;
    boolean diagonal = seed < 16;
    String sd =
        simple
            ? job.oneOf("'tau * shape'", "'tau'")
            : job.oneOf("@fluxSd", "'tau'", "'tau * shape'", "'spreads[region]'");
    String correlation =
        diagonal && sd.contains("region")
            ? ""
            : job.oneOf(
                "",
                ", " + RandomJob.kronecker(diagonal ? "150" : job.oneOf("150", "'100 * length'")));
    String modelError =
        simple
            ? job.oneOf("", "modelError: {sd: 2, timescale: 'PT6H'},")
            : job.oneOf(
                "modelError: {sd: 'sigma'},",
                "modelError: {sd: 'sigma', power: 1.5, floor: 1.7},",
                diagonal
                    ? "modelError: {sd: 'length'},"
                    : "modelError: {sd: 'sigma', timescale: 'length'},");
    return job.model(
        """
        {sensitivity: {flux: @H, boundary: @Hb, other: @Hc},
         data: {X: @X, shape: @fluxMean, region: [0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1]},
         priors: {flux: {distribution: 'normal', mean: %s, sd: %s %s},
                  tau: #}, length: #}, gamma: #}, level: #}, spreads: #, size: 2}, sigma: #, per: ['site']},
                  bias: #, per: ['site']},
                  boundary: {distribution: %s},
                  other: {distribution: 'normal', mean: 0, sd: %s}},
         observations: {values: @y, %s, %s, offset: %s, weight: 'gamma'},
         %s
         conditions: ['tau > 0.2']}"""
            .formatted(
                job.oneOf("@fluxMean", "'dot(X, boundary)'", "'level * shape + 1'"),
                sd,
                correlation,
                simple ? "'flat'" : job.oneOf("'flat'", "'normal', mean: 'level', sd: 3"),
                simple ? "'tau'" : job.oneOf("0.3", "'tau'"),
                diagonal || modelError.contains("floor")
                    ? job.oneOf("sd: @sd", "sd: 1")
                    : job.oneOf("sd: @sd", "covariance: @R"),
                job.rowLabels(),
                job.oneOf("@offset", "'bias'"),
                modelError)
            .replace("#", POSITIVE));
  }

  private static Map<String, double[]> point(Collapsed plan, int seed) {
    Random random = new Random(seed);
    Map<String, double[]> point = new LinkedHashMap<>();
    plan.hyperModel()
        .variables()
        .forEach(v -> point.put(v.name(), random.doubles(v.size(), 0.5, 3).toArray()));
    return point;
  }

  private static Expression likelihood(Collapsed plan) {
    return ((Condition.LogLikelihood) plan.hyperModel().conditions().get(1)).terms();
  }

  static IntStream seeds() {
    return IntStream.range(0, 32);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyFormGivesTheMarginalLikelihoodAndItsGradient(int seed) {
    Model model = model(seed);
    List<Collapsed> plans = Collapsed.plans(model);
    assertThat(plans).hasSizeGreaterThanOrEqualTo(seed < 6 ? 3 : seed < 16 ? 2 : 1);
    Map<String, double[]> point = point(plans.get(0), seed);
    double[] expected = {new DenseReference(model, point).logJoint};
    for (Collapsed plan : plans) {
      assertThat(plan.accurateAt(point)).isTrue();
      Expression likelihood = likelihood(plan);
      Tape tape = new Tape(List.of(likelihood), 2, point.keySet());
      point(plan, seed + 1).forEach((name, values) -> tape.set(name, 0, values, 0));
      point.forEach((name, values) -> tape.set(name, 1, values, 0));
      tape.forward();
      assertClose(tape.slots(likelihood).value()[1], expected, 1e-10);
      tape.slots(likelihood).adjoint()[1][0] = 1;
      tape.backward();
      DoubleStream.Builder gradient = DoubleStream.builder();
      DoubleStream.Builder differences = DoubleStream.builder();
      point.forEach(
          (name, values) -> {
            double[] slope = new double[values.length];
            tape.addGradient(name, 1, slope, 0);
            for (int i = 0; i < values.length; i++) {
              gradient.add(slope[i]);
              differences.add(
                  (moved(likelihood, point, name, i, 1e-5)
                          - moved(likelihood, point, name, i, -1e-5))
                      / 2e-5);
            }
          });
      assertClose(gradient.build().toArray(), differences.build().toArray(), 1e-6);
    }
  }

  private static double moved(
      Expression expression, Map<String, double[]> point, String name, int element, double step) {
    Map<String, double[]> moved = new HashMap<>(point);
    moved.put(name, point.get(name).clone());
    moved.get(name)[element] += step;
    return Workspace.scoped(() -> Expressions.evaluate(expression, moved)[0]);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 6, 9, 18, 21, 24, 27, 30})
  void drawsTheStateGivenTheHyperparameters(int seed) {
    Model model = model(seed);
    for (Collapsed plan : Collapsed.plans(model)) {
      Map<String, double[]> point = point(plan, seed);
      Map<String, double[]> repeated = new HashMap<>();
      point.forEach(
          (name, values) ->
              repeated.put(
                  name, Dense.flat(Collections.nCopies(1000, values).toArray(double[][]::new))));
      Draws draws = plan.complete(new Draws(2, 500, repeated), seed);
      new DenseReference(model, point).assertDrawn(draws);
      if (seed == 0) {
        Parallel.alone(
            () ->
                assertThat(plan.complete(new Draws(2, 500, repeated), seed).of("flux"))
                    .isEqualTo(draws.of("flux")));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'lognormal', mean: 1, sd: 1}}, modelError: {sd: 'sigma'}",
        "'normal', mean: 1, sd: 1}}, modelError: {sd: 'sigma', scale: 'modelled', of: ['flux']}",
        "'normal', mean: 1, sd: 'sigma'}}, conditions: ['sum(flux) > 0']",
        "'flat'}}, modelError: {sd: 'sigma'}"
      })
  void doesNotApplyWhereTheStateIsNotGaussianOrNotDetermined(String rest) {
    assertThat(Collapsed.plan(withFluxPrior(8, rest))).isNull();
  }

  @Test
  void knowsWhenRoundingSwampsTheDensity() {
    Collapsed plan = Collapsed.plan(withFluxPrior(8, "'normal', mean: 1, sd: 'sigma'}}"));
    assertThat(plan.accurateAt(Map.of("sigma", new double[] {1}))).isTrue();
    assertThat(plan.accurateAt(Map.of("sigma", new double[] {1e8}))).isFalse();
  }

  private static Model withFluxPrior(int rows, String rest) {
    return new RandomJob(1, rows)
        .model(
            "{sensitivity: {flux: @H}, observations: {values: @y, sd: 1}, priors: {sigma: %s}, flux: {distribution: %s}"
                .formatted(POSITIVE, rest));
  }
}
