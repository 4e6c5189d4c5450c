package org.backwind.inference.mcmc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.backwind.inference.mcmc.Sampled.expectation;
import static org.backwind.inference.mcmc.Sampled.normal;

import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.backwind.job.TestJobs;
import org.backwind.linalg.Vectors;
import org.backwind.model.Sampling;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Shapes that defeat a plain sampler, with default settings, against closed forms or quadrature.
 */
class HardPosteriorsTest {
  /** One is twenty times as wide. Jumps that undid each other would take several times as long. */
  @Test
  void mixesQuicklyBetweenModesOfUnequalWidth() {
    Sampled sampled =
        Sampled.of(
            """
            {priors: {x: {distribution: 'normal', mean: 1, sd: 1.2}},
             conditions: ['0 ~ normal((x - 1) * (x + 2) * exp(x), 0.005)']}""");
    sampled.hasMean(
        "x",
        expectation(
            x -> x,
            x -> normal(x, 1, 1.2) * normal(0, (x - 1) * (x + 2) * Math.exp(x), 0.005),
            -4,
            3));
    assertThat(sampled.posterior().report().transitions()).isLessThan(8000);
  }

  @Test
  void reachesTheNeckOfAFunnel() {
    Sampled.of(
            """
            {priors: {v: {distribution: 'normal', mean: 0, sd: 3},
                      x: {distribution: 'normal', mean: 0, sd: 'exp(v / 2)', size: 9}},
             quantities: {neck: 'v < -3', noise: 'x^2 / exp(v)'}}""")
        .hasMean("neck", 0.158655)
        .hasMean("noise", 1, 1, 1);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.01, 1, 10})
  void infersThePriorsSpreadHoweverStrongTheDataAre(double sd) {
    double[] y = new Random(3).doubles(12, -3, 3).toArray();
    String identity =
        IntStream.range(0, y.length)
            .mapToObj(i -> IntStream.range(0, y.length).mapToObj(j -> i == j ? 1 : 0).toList())
            .toList()
            .toString();
    DoubleUnaryOperator marginal =
        tau ->
            Arrays.stream(y)
                .map(value -> normal(value, 0, Math.hypot(tau, sd)))
                .reduce(1 / (4 + tau * tau), (a, b) -> a * b);
    // A Student t this close to a normal keeps the state from being integrated out.
    Sampled.of(
            """
            {priors: {tau: {distribution: 'cauchy', location: 0, scale: 2, lower: 0, upper: 50},
                      x: {distribution: 'studentT', location: 0, scale: 'tau', degreesOfFreedom: 1e7}},
             sensitivity: {x: %s}, observations: {values: %s, sd: %s}}"""
                .formatted(identity, Arrays.toString(y), sd))
        .hasMean("tau", expectation(tau -> tau, marginal, 0, 50));
  }

  /** The rows see one flux sharply, one faintly and one not at all. */
  @Test
  void infersTheSpreadOfLognormalFluxes() {
    DoubleUnaryOperator marginal =
        s ->
            averaged(z -> normal(4, Math.exp(s * z), 0.2))
                * averaged(z -> normal(0.5, Math.exp(s * z), 3));
    double[] grid = IntStream.range(0, 90).mapToDouble(k -> 0.21 + 0.02 * k).toArray();
    double[] weights = Arrays.stream(grid).map(marginal).toArray();
    double[] tails =
        Arrays.stream(grid).map(s -> NormalDistribution.of(0, s).survivalProbability(2)).toArray();
    double mass = Arrays.stream(weights).sum();
    Sampled.of(
            """
            {priors: {s: {distribution: 'uniform', lower: 0.2, upper: 2},
                      x: {distribution: 'lognormal', logMean: 0, logSd: 's'}},
             sensitivity: {x: [[1, 0, 0], [0, 1, 0]]}, quantities: {far: 'log(x[2]) > 2'},
             observations: {values: [4, 0.5], sd: [0.2, 3]}}""")
        .hasMean("s", Vectors.dot(grid, weights) / mass)
        .hasMean("far", Vectors.dot(tails, weights) / mass);
  }

  /**
   * One row sees the sum of many fluxes, which ties their level to their spread. The reference
   * weighs draws from the prior by the likelihood.
   */
  @ParameterizedTest
  @ValueSource(doubles = {0, 0.6})
  void infersTheLevelAndSpreadOfFluxesFromTheirSum(double correlation) {
    int n = 30;
    Random random = new Random(5);
    double[] sums = new double[4];
    for (int draw = 0; draw < 500_000; draw++) {
      double level = random.nextGaussian();
      double spread = Math.abs(random.nextGaussian());
      double z = random.nextGaussian();
      double sum = 0;
      for (int i = 0; i < n; i++) {
        sum += Math.exp(level + spread * z);
        z = correlation * z + Math.sqrt(1 - correlation * correlation) * random.nextGaussian();
      }
      double[] terms = {1, level, spread, spread < 0.1 ? 1 : 0};
      Vectors.addScaled(normal(40, sum, 3), terms, sums);
    }
    String matrix =
        IntStream.range(0, n)
            .mapToObj(
                i ->
                    IntStream.range(0, n)
                        .mapToObj(j -> Math.pow(correlation, Math.abs(i - j)))
                        .toList())
            .toList()
            .toString();
    Sampled.of(
            """
            {priors: {level: {distribution: 'normal', mean: 0, sd: 1},
                      spread: {distribution: 'normal', mean: 0, sd: 1, lower: 0},
                      x: {distribution: 'lognormal', logMean: 'level', logSd: 'spread' %s}},
             sensitivity: {x: [%s]}, observations: {values: [40], sd: 3},
             quantities: {neck: 'spread < 0.1'}}"""
                .formatted(
                    correlation == 0 ? "" : ", correlation: [{matrix: " + matrix + "}]",
                    Collections.nCopies(n, 1)))
        .hasMean("level", sums[1] / sums[0])
        .hasMean("spread", sums[2] / sums[0])
        .hasMean("neck", sums[3] / sums[0]);
  }

  /** A likelihood's mean over a standard normal. */
  private static double averaged(DoubleUnaryOperator likelihood) {
    return expectation(likelihood, z -> normal(z, 0, 1), -9, 9);
  }

  @Test
  void cutsAHeavyTailOffWhereTheDataDo() {
    DoubleUnaryOperator density = x -> normal(10, x, 30) / (1 + x * x);
    Sampled.of(
            """
            {priors: {x: {distribution: 'cauchy', location: 0, scale: 1}}, quantities: {far: 'x > 20'},
             sensitivity: {x: [[1]]}, observations: {values: [10], sd: 30}}""")
        .hasMean("x", expectation(x -> x, density, -300, 300))
        .hasMean("far", expectation(x -> x > 20 ? 1 : 0, density, -300, 300));
  }

  @Test
  void coversHeavyTails() {
    Sampled.of(
            """
            {priors: {x: {distribution: 'cauchy', location: 0, scale: 1, size: 4},
                      q: {distribution: 'inverseGamma', shape: 1, scale: 1},
                      p: {distribution: 'beta', alpha: 0.5, beta: 0.5}},
             quantities: {far: 'x > 10', large: 'q > 20', edge: 'p < 0.01'}}""")
        .hasMean("far", 0.5 - Math.atan(10) / Math.PI, 0.5 - Math.atan(10) / Math.PI)
        .hasMean("large", -Math.expm1(-1 / 20.0))
        .hasMean("edge", 2 / Math.PI * Math.asin(0.1));
  }

  @Test
  void hugsABoundAndLeavesAnUnseenElementToItsPrior() {
    Sampled.of(
            """
            {priors: {x: {distribution: 'normal', mean: 1, sd: 1, lower: 0}},
             sensitivity: {x: [[1, 0]]}, observations: {values: [-1], sd: 0.05}}""")
        .hasMean(
            "x",
            expectation(x -> x, x -> normal(x, 1, 1) * normal(-1, x, 0.05), 0, 0.2),
            expectation(x -> x, x -> normal(x, 1, 1), 0, 10));
  }

  @Test
  void weighsTwoDistantModes() {
    DoubleUnaryOperator density = x -> normal(x, 0.6, 2) * normal(4, x * x, 0.05);
    Sampled.of(
            """
            {priors: {x: {distribution: 'normal', mean: 0.6, sd: 2}},
             conditions: ['4 ~ normal(x^2, 0.05)'], quantities: {positive: 'x > 0'}}""")
        .hasMean("positive", expectation(x -> x > 0 ? 1 : 0, density, -3, 3));
  }

  @Test
  void weighsAnOutlierAgainstAHeavyTailedPrior() {
    DoubleUnaryOperator density = x -> 1 / (0.01 + x * x) / (0.09 + (x - 20) * (x - 20));
    Sampled.of(
            """
            {priors: {x: {distribution: 'cauchy', location: 0, scale: 0.1}}, sensitivity: {x: [[1]]},
             observations: {values: [20], sd: 0.3, degreesOfFreedom: 1}, quantities: {believed: 'x > 10'}}""")
        .hasMean("believed", expectation(x -> x > 10 ? 1 : 0, density, -500, 500));
  }

  @Test
  void keepsTheNormaliserOfATruncationWhoseParametersAreInferred() {
    // With nothing observed, a parent keeps its prior only if its children's densities are
    // normalised.
    Sampled.of(
            """
            {priors: {m: {distribution: 'normal', mean: 0, sd: 1},
                      b: {distribution: 'gamma', shape: 3, rate: 2},
                      x: {distribution: 'normal', mean: 'm', sd: 1, lower: 0, size: 5},
                      y: {distribution: 'exponential', mean: 1, upper: 'b', size: 3},
                      z: {distribution: 'uniform', lower: 'm - b', upper: 'm', size: 2}}}""")
        .hasMean("m", 0)
        .hasMean("b", 1.5)
        .hasMean("z", -0.75, -0.75);
  }

  @Test
  void samplesThousandsOfUnknownsThatFewRowsSee() {
    int n = 1500;
    String row = Collections.nCopies(n, 1).toString();
    // The sum of n exponentials is gamma, and one row measures it.
    DoubleUnaryOperator density =
        s -> Math.exp((n - 1) * Math.log(s / n) - (s - n)) * normal(1400, s, 5);
    Sampled.of(
            TestJobs.read(
                    """
                    {priors: {x: {distribution: 'exponential', mean: 1}}, sensitivity: {x: [%s]},
                     observations: {values: [1400], sd: 5}, quantities: {all: 'sum(x)'}}"""
                        .formatted(row))
                .model(),
            new Sampling(1, 400, 600, null))
        .hasMean("all", expectation(s -> s, density, 1300, 1500));
  }
}
