package org.backwind.model.density;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.apache.commons.rng.simple.RandomSource;
import org.backwind.inference.analytic.RandomJob;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.Model;
import org.backwind.model.Variable;

/** Random models, in random coordinates, against central differences. */
class GradientTest {
  private static final double STEP = 1e-5;

  /** A correlation of 12 elements in one factor. */
  private static final String LONE =
      "correlation: [{kernel: 'exponential', length: 150, lat: %s, lon: %s}]"
          .formatted(IntStream.range(50, 62).boxed().toList(), Collections.nCopies(12, 0));

  private static Model model(RandomJob job) {
    String errors =
        job.oneOf(
            "sd: @sd}",
            "sd: @sd, degreesOfFreedom: 'shape', weight: 'spread'}",
            "sd: @sd, degreesOfFreedom: 4}, modelError: {sd: 'sigma', scale: 'modelled', of: ['flux'], power: 1.5, floor: 1}",
            "sd: @sd, weight: 'spread'}, modelError: {sd: 'sigma', scale: 'observed', of: ['flux']}",
            "sd: @sd}, modelError: {sd: 'sigma', scale: 'modelled', of: ['flux'], timescale: 'shape'}",
            "covariance: @R, weight: 'spread'}, modelError: {sd: 'sigma', timescale: 'shape'}",
            "weight: 2}, modelError: {sd: 'sigma'}");
    return job.model(
        """
        {sensitivity: {flux: @H, %s: @Hb}, data: {X: @X, W: @W},
         priors: {flux: {size: 12, distribution: %s},
                  boundary: {size: 2, distribution: %s},
                  level: {distribution: 'normal', mean: 1, sd: 0.3},
                  spread: {distribution: 'lognormal', mean: 1, sd: 0.3},
                  shape: {distribution: 'gamma', shape: 20, rate: 4},
                  length: {distribution: 'uniform', lower: 50, upper: 300},
                  which: {distribution: 'categorical', probabilities: [0.3, 0.7]},
                  sigma: {distribution: 'uniform', lower: 0.5, upper: 2, per: ['site']},
                  bias: {distribution: 'normal', mean: 0, sd: 1, per: ['site']}},
         quantities: {mixed: 'where(which == 0, boundary * spread, sqrt(abs(boundary) + 1) / shape) - min(flux)'},
         conditions: [%s], logLikelihood: [%s],
         observations: {values: @y, %s, offset: %s, %s}"""
            .formatted(
                job.oneOf("boundary", "mixed"),
                job.oneOf(
                    "'lognormal', mean: 1, sd: 2",
                    "'lognormal', logMean: 'level', logSd: 'spread'",
                    "'lognormal', logMean: 'level', logSd: 'spread', " + LONE,
                    "'lognormal', mean: 'level + 9', sd: '9 * spread', " + LONE,
                    "'lognormal', mean: 'shape', sd: 'spread', " + RandomJob.kronecker("150"),
                    "'normal', mean: 'level', sd: 'spread', " + RandomJob.kronecker("'length'"),
                    "'normal', mean: 1, sd: 1, lower: 0, " + RandomJob.kronecker("150"),
                    "'normal', mean: 'level', sd: 'spread', lower: 0",
                    "'gamma', shape: 'shape', rate: 'spread'",
                    "'inverseGamma', shape: 'shape', scale: 'spread', upper: 40",
                    "'exponential', mean: 'spread'"),
                job.oneOf(
                    "'flat'",
                    "'flat', upper: 3",
                    "'studentT', location: 'level', scale: 'spread', degreesOfFreedom: 'shape'",
                    "'cauchy', location: 0, scale: 1",
                    "'beta', alpha: 'shape', beta: 2",
                    "'normal', mean: 0, sd: 1, lower: 'level - shape'",
                    "'uniform', lower: 'level - shape', upper: 'level + spread'"),
                job.oneOf(
                    "",
                    "'sum(flux) == 14'",
                    "'sum(flux) == 14', 'flux[0] + 2 * flux[1] > 2', 'bias[0] == 0.5'",
                    "'mean(flux) / spread == 1', 'bias[0]^2 == shape'",
                    "'spread * shape > 4', '2 ~ lognormal(logMean=level, logSd=spread)'"),
                job.oneOf(
                    "",
                    "'normalLogCdf(dot(W, flux) / 9)', '-max(flux, level) ^ 2 / exp(dot(X, boundary) / 9)'"),
                job.rowLabels(),
                job.oneOf("@offset", "'bias'"),
                errors));
  }

  private static Tuning tuning(Space space, Random random) {
    Map<String, double[]> dataSd = new HashMap<>();
    Map<String, double[]> pull = new HashMap<>();
    for (Variable variable : space.model().variables()) {
      dataSd.put(variable.name(), random.doubles(variable.size(), 0.1, 3).toArray());
      pull.put(variable.name(), random.doubles(variable.size(), 0, 3).toArray());
    }
    if (random.nextBoolean()) {
      Variable flux = space.model().variable("flux");
      Map<String, List<Warp>> warps =
          flux.prior().correlation() == null
              ? Map.of()
              : Map.of("flux", CoordinatesTest.warps(space, "flux", random));
      return new Tuning(Map.of(), Map.of(), dataSd, pull, warps, Set.of(), false);
    }
    pull.put(Tuning.common("flux"), new double[] {2});
    return new Tuning(Map.of(), Map.of(), dataSd, pull, Map.of(), Set.of("flux"), false);
  }

  private static double value(
      DensityEvaluator evaluator, double[] point, int coordinate, double step) {
    double[][] moved = {point.clone()};
    moved[0][coordinate] += step;
    double[] value = new double[1];
    evaluator.evaluate(moved, value, null);
    return value[0];
  }

  @Property(tries = 120, seed = "1", shrinking = ShrinkingMode.OFF)
  void gradientsMatchFiniteDifferences(@ForAll long seed) {
    Workspace.run(
        () -> {
          Random random = new Random(seed);
          Model model = model(new RandomJob(seed, 18));
          Space space = new Space(model);
          JointDensity density =
              new JointDensity(space, Likelihood.of(model), tuning(space, random));
          DensityEvaluator evaluator = new DensityEvaluator(density, 1);
          double[] point = Feasibility.find(density, RandomSource.XO_SHI_RO_256_PP.create(seed));
          for (int i = 0; i < point.length; i++) {
            double step = 0.3 * random.nextGaussian();
            point[i] += Double.isFinite(value(evaluator, point, i, step)) ? step : 0;
          }
          double[][] gradient = new double[1][point.length];
          evaluator.evaluate(new double[][] {point}, null, gradient);
          double tolerance = 1e-6 * Math.sqrt(Vectors.dot(gradient[0], gradient[0]));
          for (int i = 0; i < point.length; i++) {
            double difference =
                (value(evaluator, point, i, STEP) - value(evaluator, point, i, -STEP)) / (2 * STEP);
            assertThat(gradient[0][i])
                .as(space.continuous().name(i))
                .isCloseTo(difference, within(tolerance));
          }
        });
  }

  @Property(tries = 80, seed = "3", shrinking = ShrinkingMode.OFF)
  void theForceMatchesTheGradientInsideItsTablesAndBeyond(@ForAll long seed) {
    Workspace.run(
        () -> {
          Random random = new Random(seed);
          RandomJob job = new RandomJob(seed, 18);
          Model model =
              job.model(
                  """
                  {sensitivity: {flux: @H, boundary: @Hb},
                   priors: {flux: {size: 12, distribution: %s},
                            boundary: {size: 2, distribution: %s},
                            spread: {distribution: 'lognormal', mean: 1, sd: 0.3},
                            shape: {distribution: 'gamma', shape: 20, rate: 4},
                            sigma: {distribution: 'uniform', lower: 0.5, upper: 2, per: ['site']}},
                   conditions: [%s], observations: {values: @y, %s, %s}"""
                      .formatted(
                          job.oneOf(
                              "'lognormal', mean: 1, sd: 2",
                              "'normal', mean: 1, sd: 1, lower: 0",
                              "'lognormal', mean: 'shape', sd: '3 * spread'",
                              "'lognormal', mean: 1, sd: 1, " + LONE,
                              "'lognormal', logMean: 'shape / 9', logSd: 'spread', " + LONE,
                              "'exponential', mean: 'spread'"),
                          job.oneOf(
                              "'flat'",
                              "'cauchy', location: 0, scale: 1",
                              "'beta', alpha: 3, beta: 2"),
                          job.oneOf("", "'sum(flux) == 14'"),
                          job.rowLabels(),
                          job.oneOf(
                              "sd: @sd}",
                              "sd: @sd, degreesOfFreedom: 'shape', weight: 'spread'}",
                              "sd: @sd, degreesOfFreedom: 'shape'}, modelError: {sd: 'sigma', scale: 'modelled', of: ['flux'], floor: 3}",
                              "sd: @sd, weight: 'spread'}, modelError: {sd: 'sigma', scale: 'observed', of: ['flux']}",
                              "sd: @sd}, modelError: {sd: 0.3, scale: 'modelled', of: ['flux'], power: 1.5}",
                              "sd: @sd}, modelError: {sd: 'sigma', timescale: 'shape'}",
                              "weight: 2}, modelError: {sd: 'sigma'}")));
          Space space = new Space(model);
          JointDensity density =
              new JointDensity(space, Likelihood.of(model), tuning(space, random));
          int n = density.dimension();
          double[][] points = new double[4][];
          Arrays.setAll(points, k -> random.doubles(n, -1, 1).toArray());
          // The shorter sd gives tables that end about 0.5 from the centre.
          double[] sd = random.ints(n, 0, 2).mapToDouble(k -> k == 0 ? 0.02 : 0.1).toArray();
          double[][] force = new double[4][n];
          double[][] gradient = new double[4][n];
          Force.Lanes lanes =
              new Force(density, List.of(points), sd, 0, random.nextBoolean()).new Lanes(4);
          // A trajectory that blew up must leave nothing behind.
          double[][] wild = new double[4][n];
          Arrays.stream(wild).forEach(point -> Arrays.fill(point, Double.NaN));
          lanes.at(wild, force);
          lanes.at(points, force);
          new DensityEvaluator(density, 4).evaluate(points, null, gradient);
          for (int k = 0; k < 4; k++) {
            double size = Math.sqrt(Vectors.dot(gradient[k], gradient[k]));
            assertThat(force[k]).containsExactly(gradient[k], within(1e-3 * size));
          }
        });
  }

  @Property(tries = 40, seed = "2", shrinking = ShrinkingMode.OFF)
  void aPointKeepsItsValuesInOtherCoordinates(@ForAll long seed) {
    Workspace.run(
        () -> {
          Space space = new Space(model(new RandomJob(seed, 18)));
          JointDensity from = new JointDensity(space, null, Tuning.NONE);
          JointDensity to = from.retuned(tuning(space, new Random(seed)));
          double[][] position = {
            Feasibility.find(from, RandomSource.XO_SHI_RO_256_PP.create(seed))
          };
          DensityEvaluator evaluator = new DensityEvaluator(from, 1);
          int[] state = evaluator.states(position, null);
          Map<String, double[]> before = evaluator.values(position, state).get(0);
          double[][] moved = {to.locate(before, position[0])};
          new DensityEvaluator(to, 1)
              .values(moved, state)
              .get(0)
              .forEach(
                  (name, values) ->
                      assertThat(values).as(name).containsExactly(before.get(name), within(1e-9)));
        });
  }
}
