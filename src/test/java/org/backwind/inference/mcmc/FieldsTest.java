package org.backwind.inference.mcmc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.backwind.inference.mcmc.Sampled.expectation;
import static org.backwind.inference.mcmc.Sampled.normal;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.backwind.inference.Monitor;
import org.backwind.job.TestJobs;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.density.InducingPoints;
import org.backwind.model.density.Space;
import org.backwind.model.density.Warp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Correlated fluxes of unknown level and spread, in either kind of coordinates. */
class FieldsTest {
  private static final int N = 24;

  /** Each row sees a third of the fluxes. */
  private static final double[] SUMS = {6, 8.5, 11};

  private static final double ERROR = 0.8;

  private static String matrix(int rows, DoubleBinaryOperator entry) {
    return IntStream.range(0, rows)
        .mapToObj(i -> IntStream.range(0, N).mapToObj(j -> entry.applyAsDouble(i, j)).toList())
        .toList()
        .toString();
  }

  private static String thirds(String family, double correlation, double widest) {
    return """
        {priors: {level: {distribution: 'normal', mean: 0, sd: 0.5},
                  spread: {distribution: 'uniform', lower: 0, upper: %s},
                  x: {distribution: %s, correlation: [{matrix: %s}]}},
         sensitivity: {x: %s}, observations: {values: %s, sd: %s},
         quantities: {neck: 'spread < 0.2'}}"""
        .formatted(
            widest,
            family,
            matrix(N, (i, j) -> Math.pow(correlation, Math.abs(i - j))),
            matrix(3, (i, j) -> Math.floor(3 * j / N) == i ? 1 : 0),
            Arrays.toString(SUMS),
            ERROR);
  }

  private static <T> T atStart(String job, Function<Start, T> look) {
    Space space = new Space(TestJobs.read(job).model());
    return Workspace.scoped(
        () -> look.apply(Start.find(space, new Randomness(1), new Clock(600, Monitor.NONE))));
  }

  private static Set<String> centred(String job) {
    return atStart(job, start -> start.density().tuning().centred());
  }

  /**
   * The means of the level, the spread, the neck and the first flux, by weighted draws from the
   * prior.
   *
   * @param logMean given the level and the spread
   */
  private static double[] weightedMeans(
      double correlation, double widest, DoubleBinaryOperator logMean, DoubleUnaryOperator logSd) {
    Random random = new Random(5);
    double[] means = new double[5];
    for (int draw = 0; draw < 3_000_000; draw++) {
      double level = 0.5 * random.nextGaussian();
      double spread = widest * random.nextDouble();
      double mu = logMean.applyAsDouble(level, spread);
      double sigma = logSd.applyAsDouble(spread);
      double z = random.nextGaussian();
      double first = Math.exp(mu + sigma * z);
      double[] sums = new double[3];
      for (int i = 0; i < N; i++) {
        sums[3 * i / N] += Math.exp(mu + sigma * z);
        z = correlation * z + Math.sqrt(1 - correlation * correlation) * random.nextGaussian();
      }
      double weight = 1;
      for (int row = 0; row < 3; row++) {
        weight *= normal(SUMS[row], sums[row], ERROR);
      }
      Vectors.addScaled(
          weight, new double[] {1, level, spread, spread < 0.2 ? 1 : 0, first}, means);
    }
    Vectors.scale(1 / means[0], means);
    return Arrays.copyOfRange(means, 1, means.length);
  }

  private static void hasMeans(String job, double[] means) {
    Sampled.of(job)
        .hasMean("level", means[0])
        .hasMean("spread", means[1])
        .hasMean("neck", means[2])
        .hasMean("x", means[3]);
  }

  @ParameterizedTest
  @CsvSource({"0.9, 0.45, false", "0.99999, 2, false", "0.3, 2, true"})
  void lognormalFluxesMatchImportanceSampling(double correlation, double widest, boolean centred) {
    String job = thirds("'lognormal', logMean: 'level', logSd: 'spread'", correlation, widest);
    assertThat(centred(job).contains("x")).isEqualTo(centred);
    hasMeans(job, weightedMeans(correlation, widest, (level, spread) -> level, spread -> spread));
  }

  /** With a mean of 1, and a log sd of 1.5 plus some multiple of the spread. */
  @ParameterizedTest
  @CsvSource({"1.5, -1.125, 0", "1.5 + spread, -(1.5 + spread)^2 / 2, 1"})
  void smoothWideFluxesGetInducingPointsAndMatchImportanceSampling(
      String logSd, String logMean, double multiple) {
    double correlation = 0.99995;
    String job =
        thirds("'lognormal', logMean: '%s', logSd: '%s'".formatted(logMean, logSd), correlation, 1);
    List<Warp> warps = atStart(job, start -> start.density().tuning().warps().get("x"));
    assertThat(warps.get(0)).isInstanceOf(InducingPoints.class);
    DoubleUnaryOperator sd = spread -> 1.5 + multiple * spread;
    hasMeans(
        job,
        weightedMeans(
            correlation, 1, (level, spread) -> -Math.pow(sd.applyAsDouble(spread), 2) / 2, sd));
  }

  /**
   * Every flux is seen alone, and all correlate by c. Their mean and their scatter about it are
   * then independent, with variances in closed form. The errors' many degrees of freedom leave them
   * normal, but keep the fluxes from being integrated out.
   */
  @Test
  void normalFluxesMatchTheirMarginalUnderVaguePriors() {
    double c = 0.7;
    double[] y = new Random(3).doubles(N, 4, 6).toArray();
    double mean = Vectors.sum(y) / N;
    double scatter = Arrays.stream(y).map(v -> (v - mean) * (v - mean)).sum();
    DoubleUnaryOperator ofMean = s -> (s * s * (1 - c + N * c) + 0.09) / N;
    DoubleUnaryOperator marginal =
        s -> {
          double across = s * s * (1 - c) + 0.09;
          return normal(mean, 0, Math.sqrt(100 + ofMean.applyAsDouble(s)))
              * Math.exp(-scatter / across / 2)
              * Math.pow(across, -(N - 1) / 2.0);
        };
    String job =
        """
        {priors: {level: {distribution: 'normal', mean: 0, sd: 10},
                  spread: {distribution: 'uniform', lower: 0, upper: 30},
                  x: {distribution: 'normal', mean: 'level', sd: 'spread', correlation: [{matrix: %s}]}},
         sensitivity: {x: %s}, observations: {values: %s, sd: 0.3, degreesOfFreedom: 1e6}}"""
            .formatted(
                matrix(N, (i, j) -> i == j ? 1 : c),
                matrix(N, (i, j) -> i == j ? 1 : 0),
                Arrays.toString(y));
    double spread = expectation(s -> s, marginal, 0, 30);
    Map<String, double[]> first =
        atStart(
            job,
            start ->
                Points.values(start.density(), List.of(start.modes().get(0).position())).get(0));
    assertThat(first.get("spread")[0]).isBetween(spread / 2, spread * 2);
    assertThat(centred(job)).isEmpty();
    Sampled.of(job)
        .hasMean("spread", spread)
        .hasMean(
            "level",
            expectation(s -> mean * 100 / (100 + ofMean.applyAsDouble(s)), marginal, 0, 30));
  }

  @Test
  void fluxesThatNoRowSeesKeepTheirPrior() {
    Sampled.of(
            """
            {priors: {spread: {distribution: 'uniform', lower: 0, upper: 0.6},
                      x: {distribution: 'lognormal', logMean: 0, logSd: 'spread', correlation: [{matrix: %s}]}},
             sensitivity: {x: %s}, observations: {values: [1], sd: 1}}"""
                .formatted(matrix(N, (i, j) -> i == j ? 1 : 0.5), matrix(1, (i, j) -> 0)))
        .hasMean("spread", 0.3)
        .hasMean("x", expectation(s -> Math.exp(s * s / 2), s -> 1, 0, 0.6));
  }
}
