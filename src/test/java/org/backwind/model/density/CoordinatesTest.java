package org.backwind.model.density;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.commons.statistics.distribution.ContinuousDistribution;
import org.apache.commons.statistics.distribution.GammaDistribution;
import org.apache.commons.statistics.distribution.LogNormalDistribution;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.apache.commons.statistics.distribution.TDistribution;
import org.apache.commons.statistics.distribution.TruncatedNormalDistribution;
import org.backwind.job.TestJobs;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.SymmetricEigen;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.Variable;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** However coordinates are tuned, their density is the prior's times their Jacobian. */
class CoordinatesTest {
  private static final double STEP = 1e-5;
  private static final int SIZE = 4;

  private interface LogPrior {
    double at(double x, double level, double spread);
  }

  private static LogPrior of(BiFunction<Double, Double, ContinuousDistribution> family) {
    return (x, level, spread) -> family.apply(level, spread).logDensity(x);
  }

  static Stream<Arguments> priors() {
    LogPrior student =
        (x, level, spread) ->
            TDistribution.of(3).logDensity((x - level) / spread) - Math.log(spread);
    return Stream.of(
        Arguments.of(
            "'lognormal', logMean: 'level', logSd: 'spread'", of(LogNormalDistribution::of)),
        Arguments.of(
            "'lognormal', logMean: 'level', logSd: '0.3 * spread'",
            of((a, b) -> LogNormalDistribution.of(a, 0.3 * b))),
        Arguments.of("'normal', mean: 'level', sd: 'spread'", of(NormalDistribution::of)),
        Arguments.of(
            "'normal', mean: 'level + 4', sd: 'spread', lower: 1",
            of((a, b) -> TruncatedNormalDistribution.of(a + 4, b, 1, Double.POSITIVE_INFINITY))),
        Arguments.of(
            "'gamma', shape: '3 * spread', rate: 'exp(level)'",
            of((a, b) -> GammaDistribution.of(3 * b, Math.exp(-a)))),
        Arguments.of(
            "'studentT', location: 'level', scale: 'spread', degreesOfFreedom: 3", student));
  }

  @ParameterizedTest
  @MethodSource("priors")
  void theDensityIsThePriorsTimesTheJacobian(String prior, LogPrior logPrior) {
    Workspace.run(
        () -> {
          DensityEvaluator evaluator = new DensityEvaluator(density(prior), 1);
          isConstant(point -> unexplained(evaluator, point, logPrior), 3);
        });
  }

  private static void isConstant(Function<double[], Double> function, double range) {
    Random random = new Random(1);
    List<Double> values =
        Stream.generate(() -> random.doubles(SIZE + 2, -range, range).toArray())
            .limit(20)
            .map(function)
            .toList();
    assertThat(values).allSatisfy(c -> assertThat(c).isCloseTo(values.get(0), within(1e-6)));
  }

  /** A free level is sheared by all of the noise, and a tied one moves that. */
  @ParameterizedTest
  @CsvSource({"false, false, 1", "true, false, 1", "false, true, 1", "true, true, 2"})
  void aWhitenedDensityIsThePriorsTimesTheJacobian(boolean logs, boolean tied, int count) {
    Workspace.run(
        () -> {
          JointDensity plain =
              density(
                  (logs ? "'lognormal', logMean: '%s', logSd" : "'normal', mean: '%s', sd")
                          .replace("%s", tied ? "spread" : "level")
                      + ": 'spread', correlation: [{matrix: [[1, 0.6], [0.6, 1]]}, {identity: 2}]");
          List<Warp> warps = warps(plain.space(), "x", new Random(1));
          assertThat(warps).hasSize(count);
          JointDensity density = plain.retuned(plain.tuning().warping(Map.of("x", warps)));
          DensityEvaluator evaluator = new DensityEvaluator(density, 1);
          isConstant(point -> unexplainedInPairs(evaluator, point, logs, tied), 1.5);
        });
  }

  /** Elements two apart correlate by 0.6. */
  private static double unexplainedInPairs(
      DensityEvaluator evaluator, double[] point, boolean logs, boolean tied) {
    double[] x = values(evaluator, point, 0, 0);
    double rest = beyondParents(evaluator, point);
    DoubleUnaryOperator link = logs ? Math::log : y -> y;
    double location = x[tied ? SIZE + 1 : SIZE];
    for (int i = 0; i < SIZE; i++) {
      double mean = location + (i < 2 ? 0 : 0.6 * (link.applyAsDouble(x[i - 2]) - location));
      double sd = x[SIZE + 1] * (i < 2 ? 1 : 0.8);
      ContinuousDistribution given =
          logs ? LogNormalDistribution.of(mean, sd) : NormalDistribution.of(mean, sd);
      rest -= given.logDensity(x[i]);
    }
    Matrix slopes = Matrix.zeros(point.length, point.length);
    for (int i = 0; i < point.length; i++) {
      slopes.putRow(
          i,
          Vectors.difference(
              values(evaluator, point, i, STEP), values(evaluator, point, i, -STEP)));
    }
    Matrix squared = Tiled.symmetricProduct(slopes, slopes);
    assertThat(Cholesky.factor(squared)).isTrue();
    return rest - Cholesky.logDeterminant(squared) / 2;
  }

  /**
   * Any inducing points, and then three random directions. Every element is typically 1, and the
   * data see all but the last.
   */
  static List<Warp> warps(Space space, String name, Random random) {
    Variable variable = space.model().variable(name);
    int n = variable.size();
    Map<String, double[]> typical = new HashMap<>();
    for (Variable each : space.model().variables()) {
      typical.put(each.name(), DoubleStream.generate(() -> 1).limit(each.size()).toArray());
    }
    double[] dataSd = random.doubles(n, 0.3, 2).toArray();
    dataSd[n - 1] = Double.NaN;
    Tuning tuning = Tuning.of(typical, Map.of(), Map.of(name, dataSd));
    double[] entries = random.doubles((long) n * n).toArray();
    Spectrum spectrum =
        new Spectrum(
            SymmetricEigen.of(Matrix.of(n, n, entries)).greatest(3).vectors(),
            new double[] {0.01, 0.3, 0.9},
            new double[] {0.5, -0.2, 0.1},
            variable.prior(),
            typical);
    return Stream.<Warp>concat(
            Stream.ofNullable(InducingPoints.choose(space, variable, tuning)), Stream.of(spectrum))
        .toList();
  }

  @Test
  void aVariablesValueAndDensityShareItsLinks() {
    JointDensity density = density("'lognormal', logMean: 'level', logSd: 'spread'");
    Expression x = density.value(density.space().model().variable("x"));
    assertThat(Expressions.nodes(List.of(density.prior(), x)))
        .filteredOn(Linked.class::isInstance)
        .hasSize(3);
  }

  @Test
  void aLognormalBeyondTheRangeOfADoubleHasNoDensity() {
    Workspace.run(
        () -> {
          JointDensity density = density("'lognormal', logMean: 'level', logSd: '300 * spread'");
          double[] point = new double[SIZE + 2];
          point[SIZE - 1] = -1;
          point[SIZE + 1] = 3;
          double[] value = new double[1];
          new DensityEvaluator(density, 1).evaluate(new double[][] {point}, value, null);
          assertThat(value[0]).isEqualTo(Double.NEGATIVE_INFINITY);
        });
  }

  /** From an element that the data pin down to one that they do not see. */
  private static JointDensity density(String prior) {
    Space space =
        new Space(
            TestJobs.read(
                    """
                    {priors: {x: {size: %d, distribution: %s},
                              level: {distribution: 'normal', mean: 0.5, sd: 1},
                              spread: {distribution: 'lognormal', logMean: 0, logSd: 0.5}}}"""
                        .formatted(SIZE, prior))
                .model());
    Map<String, double[]> dataSd = Map.of("x", new double[] {0.05, 1, 10, Double.NaN});
    Map<String, double[]> pull =
        Map.of("x", new double[] {5, 1, 0.1, 0}, "level", new double[] {4});
    return new JointDensity(
        space, null, new Tuning(Map.of(), Map.of(), dataSd, pull, Map.of(), Set.of(), false));
  }

  /** The Jacobian is triangular, so its determinant is the product of its diagonal. */
  private static double unexplained(DensityEvaluator evaluator, double[] point, LogPrior logPrior) {
    double[] x = values(evaluator, point, 0, 0);
    double rest = beyondParents(evaluator, point);
    for (int i = 0; i < point.length; i++) {
      double rise = values(evaluator, point, i, STEP)[i] - values(evaluator, point, i, -STEP)[i];
      rest -=
          Math.log(rise / (2 * STEP)) + (i < SIZE ? logPrior.at(x[i], x[SIZE], x[SIZE + 1]) : 0);
    }
    return rest;
  }

  private static double beyondParents(DensityEvaluator evaluator, double[] point) {
    double[] value = new double[1];
    evaluator.evaluate(new double[][] {point}, value, null);
    double[] x = values(evaluator, point, 0, 0);
    return value[0]
        - NormalDistribution.of(0.5, 1).logDensity(x[SIZE])
        - LogNormalDistribution.of(0, 0.5).logDensity(x[SIZE + 1]);
  }

  private static double[] values(DensityEvaluator evaluator, double[] point, int i, double step) {
    double[][] moved = {point.clone()};
    moved[0][i] += step;
    evaluator.forward(moved, new int[1]);
    double[][] values = new double[1][point.length];
    evaluator.readValues(values);
    return values[0];
  }
}
