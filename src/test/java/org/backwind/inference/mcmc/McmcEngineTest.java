package org.backwind.inference.mcmc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.backwind.inference.ExpressionDraws;
import org.backwind.inference.Monitor;
import org.backwind.inference.analytic.AnalyticEngine;
import org.backwind.inference.analytic.GaussianPosterior;
import org.backwind.inference.analytic.Moments;
import org.backwind.inference.analytic.RandomJob;
import org.backwind.inference.diagnostics.Convergence;
import org.backwind.job.Job;
import org.backwind.job.TestJobs;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Vectors;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.Sampling;
import org.backwind.model.expression.Expression;
import org.junit.jupiter.api.Test;

class McmcEngineTest {
  private static final Sampling SAMPLING = new Sampling(5, 1000, 600, null);

  /** Positive fluxes and an error that scales with their signal, in units of {@code unit}. */
  private static Model network(double unit, boolean reversed) {
    Random random = new Random(2);
    List<List<Double>> sensitivity = new ArrayList<>();
    List<Double> values = new ArrayList<>();
    for (int row = 0; row < 60; row++) {
      double[] seen = random.doubles(4, 0, 10).toArray();
      sensitivity.add(Arrays.stream(seen).map(h -> h * unit).boxed().toList());
      values.add(
          unit
              * (1900
                  + Vectors.dot(seen, new double[] {0.5, 2, 1, 0.1})
                      * (1 + 0.2 * random.nextGaussian())));
    }
    List<String> priors =
        new ArrayList<>(
            List.of(
                "flux: {distribution: 'lognormal', mean: 1, sd: 1}",
                "background: {distribution: 'normal', mean: %s, sd: %s}"
                    .formatted(1900 * unit, 5 * unit),
                "sigma: {distribution: 'uniform', lower: 0.01, upper: 1}"));
    if (reversed) {
      Stream.of(sensitivity, values, priors).forEach(Collections::reverse);
    }
    return TestJobs.read(
            """
            {priors: {%s}, sensitivity: {flux: %s}, observations: {values: %s, sd: %s, offset: 'background'},
             modelError: {sd: 'sigma', scale: 'modelled', of: ['flux']}}"""
                .formatted(String.join(", ", priors), sensitivity, values, unit))
        .model();
  }

  @Property(tries = 20, seed = "1", shrinking = ShrinkingMode.OFF)
  void agreesWithTheAnalyticEngine(@ForAll long seed) {
    Model model = new RandomJob(seed, 18).gaussian();
    GaussianPosterior exact = AnalyticEngine.solve(model, Monitor.NONE);
    Sampled sampled = Sampled.of(model, SAMPLING);
    Expression all = exact.allVariables();
    Moments moments = Objects.requireNonNull(exact.posterior(all));
    double[] draws = ExpressionDraws.of(all, sampled.posterior().draws());
    double[] squares = new double[draws.length];
    double[] mean = moments.mean();
    double[] sd = moments.sd();
    Arrays.setAll(squares, k -> Math.pow(draws[k] - mean[k % mean.length], 2));
    Convergence.Statistics[] first = sampled.statistics(draws);
    Convergence.Statistics[] second = sampled.statistics(squares);
    for (int i = 0; i < mean.length; i++) {
      if (first[i].constant()) {
        assertThat(first[i].mean()).isCloseTo(mean[i], within(1e-9));
      } else {
        assertThat(first[i].mean())
            .isCloseTo(mean[i], within(Sampled.STANDARD_ERRORS * first[i].mcse()));
        assertThat(second[i].mean())
            .isCloseTo(sd[i] * sd[i], within(Sampled.STANDARD_ERRORS * second[i].mcse()));
      }
    }
  }

  @Test
  void learnsFromAnErrorThatScalesWithTheSignal() {
    double[] y = new Random(4).doubles(3000, -1, 1).map(e -> 2 + 40 * e).toArray();
    double squares = Vectors.dot(y, y) / y.length;
    double mean = Arrays.stream(y).average().orElseThrow();
    DoubleUnaryOperator logLikelihood =
        x ->
            -y.length
                / 2.0
                * (Math.log(500 + 4 * x * x)
                    + (squares - 2 * x * mean + x * x) / (500 + 4 * x * x));
    DoubleUnaryOperator density =
        x -> Math.exp(logLikelihood.applyAsDouble(x) - logLikelihood.applyAsDouble(2) - x);
    Sampled.of(
            """
            {priors: {x: {distribution: 'exponential', mean: 1}}, sensitivity: {x: %s},
             observations: {values: %s, sd: %s}, quantities: {square: 'x^2'},
             modelError: {sd: 2, scale: 'modelled', of: ['x']}}"""
                .formatted(Collections.nCopies(y.length, 1), Arrays.toString(y), Math.sqrt(500)))
        .hasMean("x", Sampled.expectation(x -> x, density, 0, 10))
        .hasMean("square", Sampled.expectation(x -> x * x, density, 0, 10));
  }

  @Test
  void unitsAndOrderDoNotMatter() {
    Sampled ppb = Sampled.of(network(1, false), SAMPLING);
    Sampled moleFraction = Sampled.of(network(1e-12, true), SAMPLING);
    for (String name : List.of("flux", "sigma")) {
      Convergence.Statistics[] a = ppb.statistics(ppb.draws(name));
      Convergence.Statistics[] b = moleFraction.statistics(moleFraction.draws(name));
      for (int i = 0; i < a.length; i++) {
        assertThat(a[i].mean())
            .isCloseTo(
                b[i].mean(),
                within(Sampled.STANDARD_ERRORS * Math.hypot(a[i].mcse(), b[i].mcse())));
      }
    }
  }

  @Test
  void aSeedRepeatsItsDrawsOnAnyNumberOfThreads() {
    double[] shared = Sampled.of(network(1, false), SAMPLING).draws("flux");
    Parallel.alone(
        () -> assertThat(Sampled.of(network(1, false), SAMPLING).draws("flux")).isEqualTo(shared));
    assertThat(Sampled.of(network(1, false), new Sampling(6, 1000, 600, null)).draws("flux"))
        .isNotEqualTo(shared);
  }

  /** The reading has the variance 2 with the leak and 1 without, about the means 3 and 0. */
  @Test
  void weighsACategoricalByTheObservations() {
    double odds = Math.exp(-0.25) / Math.sqrt(2) / Math.exp(-2);
    Sampled.of(
            """
            {priors: {leak: {distribution: 'categorical', probabilities: [0.5, 0.5]},
                      rate: {distribution: 'normal', mean: 3, sd: 1}},
             quantities: {q: 'leak * rate'}, sensitivity: {q: [[1]]}, observations: {values: [2], sd: 1}}""")
        .hasMean("leak", odds / (1 + odds));
  }

  @Test
  void returnsThePriorWhenEveryRowIsMissing() {
    Sampled.of(
            """
            {priors: {x: {distribution: 'gamma', shape: 3, rate: 2}}, sensitivity: {x: [[1], [2]]},
             observations: {values: [null, null], sd: 1}}""")
        .hasMean("x", 1.5);
  }

  @Test
  void saysWhatFailedWhenTimeRunsOut() {
    SampledPosterior posterior =
        McmcEngine.solve(network(1, false), new Sampling(1, 1000, 1e-9, null), Monitor.NONE);
    assertThat(posterior.report().failures())
        .anyMatch(f -> f.contains("effective sample size"))
        .anyMatch(f -> f.contains("maxSeconds"));
    SampledPosterior restored = SampledPosterior.restore(posterior.model(), posterior.state());
    assertThat(restored.report()).isEqualTo(posterior.report());
    assertThat(restored.draws().of("flux")).isNotEmpty().isEqualTo(posterior.draws().of("flux"));
  }

  @Test
  void doesNotConvergeWhileChainsStayInSeparateModes() {
    Job job =
        TestJobs.read(
            """
            {priors: {x: {distribution: 'normal', mean: 0.3, sd: 2}}, conditions: ['4 ~ normal(x^2, 0.01)'],
             sampling: {method: 'metropolis', stepSize: 0.005, seed: 1}}""");
    assertThat(McmcEngine.solve(job.model(), job.sampling(), Monitor.NONE).report().failures())
        .anyMatch(failure -> failure.contains("The chains disagree about x"));
  }

  @Test
  void stopsWhenItsThreadIsInterrupted() {
    Thread solver = Thread.currentThread();
    Monitor cancelOnceSampling =
        (phase, fraction, ess) -> {
          if (phase.equals("sampling")) {
            solver.interrupt();
          }
        };
    assertThatThrownBy(
            () ->
                McmcEngine.solve(
                    network(1, false), new Sampling(1, 1_000_000, 600, null), cancelOnceSampling))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void namesFlatElementsThatNothingDetermines() {
    assertThatThrownBy(
            () ->
                Sampled.of(
                    """
                    {priors: {b: {distribution: 'flat', labels: ['p', 'q', 'r']}, s: {distribution: 'exponential', mean: 1}},
                     sensitivity: {b: [[1, 2, 1], [1, 2, 3], [1, 2, 4], [1, 2, 9]]},
                     observations: {values: [1, 2, 3, 4]}, modelError: {sd: 's'}}"""))
        .isInstanceOf(ModelException.class)
        .hasMessageContaining("b[p], b[q]")
        .hasMessageNotContaining("b[r]");
  }
}
