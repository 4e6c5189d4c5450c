package org.backwind.inference.summary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.backwind.inference.summary.Solved.array;
import static org.backwind.inference.summary.Solved.first;
import static org.backwind.inference.summary.Solved.get;
import static org.backwind.inference.summary.Solved.present;
import static org.backwind.inference.summary.Solved.solve;
import static org.backwind.inference.summary.Solved.summary;
import static org.backwind.model.expression.Expressions.constant;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.backwind.inference.Engines;
import org.backwind.inference.Posterior;
import org.backwind.job.Job;
import org.backwind.job.TestJobs;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.Prior;
import org.backwind.model.distribution.Family;
import org.backwind.model.simulation.Problem;
import org.backwind.model.simulation.Simulator.Simulation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

class SummaryTest {
  private static final Prior CORRELATED =
      new Prior(
          Family.NORMAL,
          List.of(constant(1), constant(0.3)),
          null,
          null,
          Problem.chain(6, constant(2)));

  private static Posterior job(String json) {
    return solve(TestJobs.read(json).model());
  }

  /** A reading of 4 ± 10 for the sum of 100 standard normals halves that sum's variance. */
  @Test
  void marginalSdsCanBeLeftForLater() {
    Job job =
        TestJobs.read(
            """
            {sensitivity: {x: [[%s]]}, observations: {values: [4], sd: 10},
             priors: {x: {distribution: 'normal', mean: 0, sd: 1}},
             totals: {all: {weights: {x: 1}}}, marginalSds: false}"""
                .formatted("1, ".repeat(99) + "1"));
    Posterior posterior = solve(job.model());
    Summary summary = Summary.of(posterior, 1, Map.of(), job.marginalSds());

    Estimate x = get(summary.variables(), "x");
    assertThat(first(x.mean())).isCloseTo(0.02, within(1e-14));
    assertThat(x.sd()).containsOnlyNulls();
    assertThat(summary.diagnostics().dofs()).isNull();
    assertThat(first(get(summary.totals(), "all").sd())).isCloseTo(Math.sqrt(50), within(1e-12));
    assertThat(posterior.state()).doesNotContainKey("innovationVariance");
    Posterior restored = Engines.restore(job.model(), posterior.state());
    assertThat(Solved.array(restored, "sd.x")[0]).isCloseTo(Math.sqrt(0.995), within(1e-14));
    summary(posterior);
    assertThat(posterior.state()).containsKey("innovationVariance");
  }

  /**
   * The posterior mean is linear in the prior's, so a second job with twice that gives the slope.
   */
  @ParameterizedTest
  @ValueSource(strings = {"sum(x) == 3", "x[0] - drift == 1", "3 ~ normal(x[0] + 2 * x[1], 0.5)"})
  void priorSensitivityCountsWhatConditionsUndo(String condition) {
    String json =
        """
        {sensitivity: {x: [[1, 2], [2, 1], [1, 1]]}, observations: {values: [5, 4, 2], sd: 3},
         priors: {drift: {distribution: 'normal', mean: %d, sd: 1},
                  x: {distribution: 'normal', mean: '2 * drift', sd: 1}},
         totals: {T: {weights: {x: [[1, 1], [1, 0]], drift: [[0], [0]]}}}, conditions: ['%s']}""";
    Estimate total = get(summary(job(json.formatted(1, condition))).totals(), "T");
    Estimate doubled = get(summary(job(json.formatted(2, condition))).totals(), "T");
    for (int i = 0; i < 2; i++) {
      assertThat(present(total.priorSensitivity()).get(i))
          .isCloseTo(
              (doubled.mean().get(i) - total.mean().get(i)) / total.priorMean().get(i),
              within(1e-12));
    }
  }

  @Test
  void errorsThatAreTooSmallShowUnderAConditionToo() {
    Posterior posterior =
        job(
            """
            {sensitivity: {x: [%s[1, 0]]}, observations: {values: [%s1], sd: 1},
             priors: {x: {distribution: 'normal', mean: 1, sd: 1}}, conditions: ['sum(x) == 2']}"""
                .formatted("[1, 0], ".repeat(60), "3, -1, ".repeat(30)));
    assertThat(summary(posterior).findings())
        .extracting(Finding::kind)
        .containsExactly("errorsTooSmall");
  }

  /** A prior of 2 ± 1 and a reading of 4 ± 1 give 3 ± √½. */
  @Test
  void anExactResultHasEveryStatistic() {
    Summary summary =
        summary(
            job(
                """
                {sensitivity: {x: [[1]]}, observations: {values: [4], sd: 1},
                 priors: {x: {distribution: 'normal', mean: 2, sd: 1}},
                 totals: {both: {weights: {x: [[1], [-2]]}}},
                 quantities: {high: 'x > 4', squared: 'x^2', broken: 'log(x - 3)'}}"""));
    double sd = Math.sqrt(0.5);

    Estimate x = get(summary.variables(), "x");
    assertThat(first(x.mode())).isCloseTo(3, within(1e-12));
    assertThat(x.quantile(0.975, 0)).isCloseTo(3 + 1.959963984540054 * sd, within(1e-12));
    assertThat(first(x.uncertaintyReduction())).isCloseTo(1 - sd, within(1e-12));
    assertThat(x.ess()).containsOnlyNulls();
    Estimate both = get(summary.totals(), "both");
    assertThat(first(present(both.covariance()).get(1))).isCloseTo(-1, within(1e-12));
    assertThat(first(both.priorSensitivity())).isCloseTo(0.5, within(1e-12));
    Estimate high = get(summary.quantities(), "high");
    assertThat(first(high.mean()))
        .isCloseTo(
            NormalDistribution.of(3, sd).survivalProbability(4), within(5 * first(high.mcse())));
    assertThat(first(high.priorMean())).isCloseTo(0.02275, within(0.004));
    assertThat(first(get(summary.quantities(), "squared").priorSd()))
        .isCloseTo(Math.sqrt(18), withinPercentage(3));
    assertThat(get(summary.quantities(), "broken").mean()).containsOnlyNulls();
    assertThat(summary.findings()).extracting(Finding::kind).containsExactly("undefinedQuantity");
    assertThat(summary.diagnostics().reducedChiSquare()).isCloseTo(2, within(1e-12));
    assertThat(new JsonMapper().writeValueAsString(summary)).doesNotContain("NaN", "Infinity");
  }

  @Test
  void whatDoesNotExistIsNull() {
    Summary flat =
        summary(
            job(
                """
                {sensitivity: {x: [[1], [1]]}, observations: {values: [4, 5], sd: 1},
                 priors: {x: {distribution: 'flat'}}, totals: {t: {weights: {x: [1]}}}}"""));
    assertThat(get(flat.variables(), "x").priorSd()).containsOnlyNulls();
    assertThat(get(flat.totals(), "t").uncertaintyReduction()).containsOnlyNulls();
    assertThat(get(flat.sites(), "all").prior().rmse()).isNull();
    assertThat(flat.diagnostics().logEvidence()).isNull();

    Summary design = summary(solve(new Problem(30, 4).design()));
    assertThat(get(design.totals(), "all").mean()).containsOnlyNulls();
    assertThat(first(get(design.totals(), "all").uncertaintyReduction())).isBetween(0.5, 1.0);
    assertThat(design.sites()).isNull();
  }

  @Test
  void theTruthStandsBesideThePosterior() {
    Simulation simulation = new Problem(30, 4).simulate(1);
    Summary summary = Summary.of(solve(simulation.model()), 1, simulation.truth());
    double[] flux = get(simulation.truth(), "flux");

    assertThat(first(get(summary.variables(), "flux").truth())).isEqualTo(flux[0]);
    assertThat(first(get(summary.totals(), "all").truth()))
        .isCloseTo(Arrays.stream(flux).sum(), within(1e-12));
  }

  @Test
  void drawsGiveWhatTheExactEngineGives() {
    Model model = new Problem(30, 6).prior(CORRELATED).sd(4).simulate(1).model();
    Posterior exact = solve(model);
    Posterior sampled = Solved.asDraws(model);
    Summary expected = summary(exact);
    Summary actual = summary(sampled);

    Estimate total = get(expected.totals(), "all");
    assertThat(first(get(actual.totals(), "all").priorSd()))
        .isCloseTo(first(total.priorSd()), within(1e-12));
    assertThat(first(get(actual.totals(), "all").priorSensitivity()))
        .isCloseTo(first(total.priorSensitivity()), within(0.03));
    assertThat(actual.diagnostics().dofs())
        .isCloseTo(present(expected.diagnostics().dofs()), within(0.2));
    assertThat(actual.diagnostics().reducedChiSquare())
        .isCloseTo(present(expected.diagnostics().reducedChiSquare()), within(0.01));
    Map.of(
            "covariance", 0.006,
            "averagingKernel", 0.12,
            "fit.prior", 1e-9,
            "fit.posterior.flux", 0.1,
            "fit.posteriorSd", 0.1,
            "fit.errorSd", 1e-9,
            "fit.lower68", 0.25,
            "fit.upper95", 0.4)
        .forEach(
            (name, tolerance) ->
                assertThat(array(sampled, name))
                    .as(name)
                    .containsExactly(array(exact, name), within(tolerance)));
  }

  @Test
  void sharesAddUpAndDrawsAreJoint() {
    Posterior posterior =
        job(
            """
            {sensitivity: {a: [[1, 2], [3, 1]], b: [[1], [1]]},
             observations: {values: [24, 25], sd: 1, priorModelled: [20, 21]},
             priors: {a: {distribution: 'normal', mean: 1, sd: 1}, b: {distribution: 'normal', mean: 9, sd: 1}},
             totals: {t: {weights: {a: [1, 1], b: [2]}}}}""");

    assertThat(array(posterior, "fit.prior")).containsExactly(new double[] {20, 21}, within(1e-12));
    assertThat(
            array(posterior, "fit.posterior.a")[1]
                + array(posterior, "fit.posterior.b")[1]
                + array(posterior, "fit.posteriorOffset")[1])
        .isCloseTo(array(posterior, "fit.posterior")[1], within(1e-12));
    double[] a = array(posterior, "draws.a");
    assertThat(a[14] + a[15] + 2 * array(posterior, "draws.b")[7])
        .isCloseTo(array(posterior, "draws.t")[7], within(1e-12));
    assertThatThrownBy(() -> array(posterior, "logMean.a")).isInstanceOf(ModelException.class);
  }

  @Test
  void logMomentsGiveALognormalBack() {
    Posterior prior =
        job(
            """
            {priors: {x: {distribution: 'lognormal', logMean: [0, 2], logSd: 0.5,
                          correlation: [{matrix: [[1, 0.6], [0.6, 1]]}]}},
             conditions: ['sum(x) > 0'], sampling: {seed: 1}}""");

    assertThat(array(prior, "logMean.x")).containsExactly(new double[] {0, 2}, within(0.07));
    assertThat(array(prior, "logSd.x")).containsExactly(new double[] {0.5, 0.5}, within(0.05));
    assertThat(array(prior, "logCorrelation.x"))
        .containsExactly(new double[] {1, 0.6, 0.6, 1}, within(0.08));
  }

  @Test
  void aLargeJobReadsOnlySomeRows() {
    Model model = new Problem(3000, 5).simulate(1).model();
    Marginals marginals = Marginals.of(solve(model), 1);
    Fit whole = Fit.of(marginals, present(model.observations()));
    Fit part = Fit.within(1500, marginals, present(model.observations()));
    int[] read = Residuals.of(part).rows();

    assertThat(read.length).isBetween(250, 300);
    assertThat(read[read.length - 1]).isGreaterThan(2700);
    for (int row : read) {
      assertThat(part.posterior(row)).isCloseTo(whole.posterior(row), within(1e-12));
    }
  }
}
