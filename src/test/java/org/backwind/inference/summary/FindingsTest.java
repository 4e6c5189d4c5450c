package org.backwind.inference.summary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.backwind.model.expression.Expressions.constant;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.backwind.job.TestJobs;
import org.backwind.model.Model;
import org.backwind.model.ModelError.Scale;
import org.backwind.model.Prior;
import org.backwind.model.distribution.Family;
import org.backwind.model.simulation.Problem;
import org.backwind.model.simulation.Simulator;
import org.junit.jupiter.api.Test;

/**
 * Data are simulated from one model and fitted with the same, or with one that has a single fault.
 */
class FindingsTest {
  private static final int REPLICATES = 20;
  private static final int SAMPLED_REPLICATES = 4;

  private static Problem network() {
    return new Problem(300, 10);
  }

  private static Problem hierarchical(double lower, double upper) {
    Problem problem = network().prior(Prior.of(Family.LOGNORMAL, constant(0), constant(0.5)));
    return problem.modelError(
        problem.unknown("sigma", Family.UNIFORM, lower, upper), Scale.MODELLED, null);
  }

  private static double[] values(Problem problem, String variable, double truth, long seed) {
    return Simulator.simulate(problem.design(), Map.of(variable, new double[] {truth}), seed)
        .values();
  }

  private static List<List<String>> kinds(int replicates, LongFunction<Model> job) {
    return LongStream.range(0, replicates)
        .mapToObj(seed -> Solved.summary(Solved.solve(job.apply(seed))))
        .map(summary -> summary.findings().stream().map(Finding::kind).toList())
        .toList();
  }

  private static void assertOnly(String kind, LongFunction<Model> job) {
    assertThat(kinds(REPLICATES, job)).containsOnly(List.of(kind));
  }

  /** Six kinds can fire here, each by chance in at most 0.1% of jobs. */
  @Test
  void wellSpecifiedExactJobsAreQuiet() {
    Problem persistent = network().modelError(constant(2), Scale.CONSTANT, constant(6));
    for (Problem problem : List.of(network(), persistent, new Problem(30, 60))) {
      assertThat(kinds(200, seed -> problem.simulate(seed).model()))
          .filteredOn(kinds -> !kinds.isEmpty())
          .hasSizeLessThanOrEqualTo(2);
    }
  }

  @Test
  void wellSpecifiedSampledJobsAreQuiet() {
    for (Problem problem : List.of(hierarchical(0.05, 0.5), hierarchical(0.05, 0.5).studentT(3))) {
      assertThat(kinds(SAMPLED_REPLICATES, seed -> problem.simulate(seed).model()))
          .containsOnly(List.of());
    }
  }

  @Test
  void aRemedyNamesNoOptionThatTheJobCannotTake() {
    Problem persistent = network().modelError(constant(2), Scale.CONSTANT, constant(6));
    for (Problem problem : List.of(network(), persistent)) {
      double[] values = problem.simulate(1).values();
      values[100] += 50;
      assertThat(Solved.summary(Solved.solve(problem.observed(values))).findings())
          .filteredOn(finding -> finding.kind().equals("outliers"))
          .extracting(finding -> finding.remedy().contains("degreesOfFreedom"))
          .containsExactly(!problem.equals(persistent));
    }
  }

  @Test
  void errorsOfTheWrongSize() {
    assertOnly(
        "errorsTooSmall", seed -> network().observed(network().sd(1.6).simulate(seed).values()));
    assertOnly(
        "errorsTooLarge", seed -> network().observed(network().sd(0.4).simulate(seed).values()));
  }

  @Test
  void errorsThatPersist() {
    Problem actual = network().sd(0.5).modelError(constant(0.8), Scale.CONSTANT, constant(3));
    assertThat(kinds(REPLICATES, seed -> network().observed(actual.simulate(seed).values())))
        .allMatch(kinds -> kinds.contains("residualsCorrelated"));
  }

  @Test
  void aBiasedSiteIsNamed() {
    for (long seed = 0; seed < REPLICATES; seed++) {
      double[] values = network().simulate(seed).values();
      Arrays.setAll(values, row -> values[row] + (row % 3 == 1 ? 1.5 : 0));
      assertThat(Solved.summary(Solved.solve(network().observed(values))).findings())
          .anyMatch(
              finding ->
                  finding.kind().equals("siteBias") && finding.subjects().get(0).equals("B"));
    }
  }

  @Test
  void anOutlier() {
    assertThat(
            kinds(
                REPLICATES,
                seed -> {
                  double[] values = network().simulate(seed).values();
                  values[17] += 9;
                  return network().observed(values);
                }))
        .allMatch(kinds -> kinds.contains("outliers"));
  }

  @Test
  void aPriorFarFromTheTruth() {
    assertOnly("priorConflict", seed -> network().observed(values(network(), "flux", 2, seed)));
    Problem skewed = hierarchical(0.01, 0.5);
    assertThat(kinds(SAMPLED_REPLICATES, seed -> skewed.observed(values(skewed, "flux", 4, seed))))
        .allMatch(kinds -> kinds.contains("priorConflict"));
  }

  @Test
  void aTotalThatTheDataHardlySee() {
    assertOnly("totalHardlySeen", seed -> network().sd(150).simulate(seed).model());
  }

  /**
   * With x² observed the two signs differ only in their prior, whose odds are exp(2 · 0.25 · 2).
   */
  @Test
  void separateModesAreNamedWithTheirEffectOnATotal() {
    Model model =
        TestJobs.read(
                """
                {priors: {x: {distribution: 'normal', mean: 0.25, sd: 1},
                          other: {distribution: 'normal', mean: 10, sd: 1}},
                 conditions: ['4 ~ normal(x * x, 0.01)'],
                 totals: {apart: {weights: {other: [1]}}, both: {weights: {x: [1], other: [1]}}}}""")
            .model();
    List<Finding> findings = Solved.summary(Solved.solve(model)).findings();
    assertThat(findings).extracting(Finding::kind).containsExactly("severalModes");
    Finding finding = findings.get(0);
    assertThat(finding.subjects()).containsExactly("x");
    assertThat(finding.message()).contains("both averages");
    assertThat(finding.evidence().get("shareAbove"))
        .isCloseTo(1 / (1 + Math.exp(-1)), within(0.06));
    assertThat(finding.evidence().get("meanBelow")).isCloseTo(-2, within(0.01));
    assertThat(finding.evidence().get("meanAbove")).isCloseTo(2, within(0.01));
    assertThat(finding.evidence().get("totalBelow")).isCloseTo(8, within(0.25));
    assertThat(finding.evidence().get("totalAbove")).isCloseTo(12, within(0.25));
  }

  @Test
  void aModelErrorPressedAgainstEitherBound() {
    Problem problem = hierarchical(0.1, 0.3);
    for (double sigma : new double[] {0.02, 0.5}) {
      assertThat(
              kinds(
                  SAMPLED_REPLICATES,
                  seed -> problem.observed(values(problem, "sigma", sigma, seed))))
          .allMatch(kinds -> kinds.contains("pressedAgainstBound"));
    }
  }
}
