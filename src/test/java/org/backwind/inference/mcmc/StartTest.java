package org.backwind.inference.mcmc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;
import org.backwind.inference.Monitor;
import org.backwind.job.Job;
import org.backwind.job.TestJobs;
import org.backwind.linalg.Workspace;
import org.backwind.model.Model;
import org.backwind.model.Sampling;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.density.Space;
import org.backwind.model.density.Tuning;
import org.junit.jupiter.api.Test;

/** The search for modes. */
class StartTest {
  private static final int ROWS = 300;
  private static final int REGIONS = 100;

  @Test
  void findsBothSitesOfASourceThatTheFootprintsCannotTellApart() {
    double[][] sensitivity = footprints();
    Arrays.stream(sensitivity).forEach(row -> row[1] = row[0]);
    Model model = model(sensitivity, 30, "lognormal", "");
    for (int seed = 0; seed < 8; seed++) {
      assertThat(firstFluxAtModes(model, seed))
          .anyMatch(flux -> flux < 2)
          .anyMatch(flux -> flux > 28);
    }
  }

  @Test
  void aModesVolumeDoesNotDependOnWhereTheSearchHasBeen() {
    Model model =
        TestJobs.read(
                """
                {priors: {flux: {distribution: 'lognormal', mean: 1, sd: 1},
                          sigma: {distribution: 'lognormal', logMean: -3, logSd: 1}},
                 sensitivity: {flux: %s}, observations: {values: %s, sd: 0.01},
                 modelError: {sd: 'sigma'}}"""
                    .formatted(Arrays.deepToString(footprints()), Collections.nCopies(ROWS, 14)))
            .model();
    DoubleUnaryOperator logVolumeAfter =
        logSigma ->
            Workspace.scoped(
                () -> {
                  Curvature curvature =
                      new Curvature(
                          new JointDensity(new Space(model), Likelihood.of(model), Tuning.NONE));
                  double[] visited = new double[REGIONS + 1];
                  visited[REGIONS] = logSigma;
                  curvature.at(List.of(visited), new BitSet());
                  return curvature.exactlyAt(new double[REGIONS + 1], new BitSet()).logVolume();
                });
    assertThat(logVolumeAfter.applyAsDouble(0.05))
        .isCloseTo(logVolumeAfter.applyAsDouble(0), within(0.001));
  }

  @Test
  void findsEveryRootOfANonlinearCondition() {
    double[][] sensitivity = footprints();
    Arrays.stream(sensitivity).forEach(row -> row[0] = 0);
    String roots = "(flux[0] + 0.5) * (flux[0] - 0.5) * (flux[0] - 1.2) * (flux[0] - 2.5)";
    Model model = model(sensitivity, 1, "normal", "'0 ~ normal(" + roots + ", 0.05)'");
    for (int seed = 0; seed < 8; seed++) {
      assertThat(firstFluxAtModes(model, seed).stream().map(flux -> Math.round(10 * flux)))
          .containsExactlyInAnyOrder(-5L, 5L, 12L, 25L);
    }
  }

  /** Each weakly seen region adds a little to the error of a mass taken short of the summit. */
  @Test
  void keepsBothSitesAmongManyWeaklySeenRegions() {
    int regions = 900;
    double[][] sensitivity = new double[regions - 1][regions];
    sensitivity[0][0] = 1;
    sensitivity[0][1] = 1;
    // Overlapping footprints, each over thirty regions.
    for (int row = 1; row < sensitivity.length; row++) {
      Arrays.fill(sensitivity[row], row + 1, Math.min(regions, row + 31), 0.1);
    }
    assertThat(firstFluxAtModes(model(sensitivity, 30, "lognormal", ""), 1))
        .anyMatch(flux -> flux < 2)
        .anyMatch(flux -> flux > 28);
  }

  @Test
  void aClimbEndsInTheSamePlaceAloneAndAmongOthers() {
    Model model = model(footprints(), 30, "lognormal", "");
    Workspace.run(
        () -> {
          JointDensity density =
              new JointDensity(new Space(model), Likelihood.of(model), Tuning.NONE);
          Randomness random = new Randomness(1);
          List<double[]> starts = Stream.generate(() -> random.normals(REGIONS)).limit(11).toList();
          // Stopping at a height gives the climbs different lengths.
          BiFunction<Integer, List<double[]>, List<Ascent.Peak>> climb =
              (lanes, from) ->
                  new Ascent(density, lanes)
                      .unscaled(from, new BitSet(), 400, peak -> peak.logDensity() > -2000);
          List<Ascent.Peak> together = climb.apply(8, starts);
          for (int k = 0; k < starts.size(); k++) {
            assertThat(together.get(k).logDensity()).isGreaterThan(-2000);
            assertThat(together.get(k).position())
                .containsExactly(climb.apply(1, starts.subList(k, k + 1)).get(0).position());
          }
        });
  }

  @Test
  void doesNotConvergeOnMoreModesThanItCanKeep() {
    Job job =
        TestJobs.read(
            """
            {priors: {x: {distribution: 'normal', mean: 0, sd: 2, size: 4}},
             conditions: ['4 ~ normal(x^2, 0.05)']}""");
    assertThat(
            McmcEngine.solve(job.model(), new Sampling(1, 1000, 2, null), Monitor.NONE)
                .report()
                .failures())
        .anyMatch(failure -> failure.contains("The chains disagree"));
  }

  private static double[][] footprints() {
    Random random = new Random(1);
    return Stream.generate(() -> random.doubles(REGIONS).map(u -> Math.pow(u, 6)).toArray())
        .limit(ROWS)
        .toArray(double[][]::new);
  }

  /** Every flux but the first is truly 1. */
  private static Model model(double[][] sensitivity, double first, String prior, String condition) {
    Random random = new Random(2);
    double[] values =
        Arrays.stream(sensitivity)
            .mapToDouble(
                row -> random.nextGaussian(Arrays.stream(row).sum() + (first - 1) * row[0], 0.05))
            .toArray();
    return TestJobs.read(
            """
            {priors: {flux: {distribution: '%s', mean: 1, sd: 1}}, sensitivity: {flux: %s},
             observations: {values: %s, sd: 0.05}, conditions: [%s]}"""
                .formatted(
                    prior, Arrays.deepToString(sensitivity), Arrays.toString(values), condition))
        .model();
  }

  private static List<Double> firstFluxAtModes(Model model, int seed) {
    return Workspace.scoped(
        () -> {
          Start start =
              Start.find(new Space(model), new Randomness(seed), new Clock(600, Monitor.NONE));
          return Points.values(start.density(), start.modes().stream().map(Mode::position).toList())
              .stream()
              .map(point -> point.get("flux")[0])
              .toList();
        });
  }
}
