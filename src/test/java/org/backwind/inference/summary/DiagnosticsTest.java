package org.backwind.inference.summary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.backwind.inference.summary.Solved.array;
import static org.backwind.inference.summary.Solved.first;
import static org.backwind.inference.summary.Solved.get;
import static org.backwind.inference.summary.Solved.present;
import static org.backwind.inference.summary.Solved.solve;
import static org.backwind.inference.summary.Solved.summary;
import static org.backwind.model.expression.Expressions.constant;

import java.util.stream.IntStream;
import org.backwind.inference.Posterior;
import org.backwind.inference.summary.Diagnostics.Alternative;
import org.backwind.inference.summary.Diagnostics.TotalSupport;
import org.backwind.job.TestJobs;
import org.backwind.model.Model;
import org.backwind.model.ModelError.Scale;
import org.backwind.model.Prior;
import org.backwind.model.distribution.Family;
import org.backwind.model.simulation.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each shortcut is checked against solving the changed job afresh. */
class DiagnosticsTest {
  private static Diagnostics diagnostics(Posterior posterior) {
    return Diagnostics.of(posterior, Solved.SAMPLING, false);
  }

  private static TotalSupport support(Posterior posterior) {
    return get(diagnostics(posterior).totals(), "all");
  }

  private static Estimate total(Model model) {
    return get(summary(solve(model)).totals(), "all");
  }

  private static Problem weak(boolean persistent) {
    return new Problem(24, 3)
        .sd(6)
        .modelError(constant(6), Scale.CONSTANT, persistent ? constant(3) : null);
  }

  private static void assertMatches(Alternative actual, Estimate refit, String method, double sds) {
    double tolerance = sds * first(refit.sd());
    assertThat(actual.method()).isEqualTo(method);
    assertThat(first(actual.mean())).isCloseTo(first(refit.mean()), within(tolerance));
    assertThat(first(actual.sd())).isCloseTo(first(refit.sd()), within(tolerance));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void withAndWithoutASiteMatchRefits(boolean persistent) {
    double[] values = weak(persistent).simulate(1).values();
    Model twoSites = weak(persistent).use(row -> row % 3 < 2).observed(values);
    Estimate onlyB = total(weak(persistent).use(row -> row % 3 == 1).observed(values));
    Estimate all = total(weak(persistent).observed(values));

    TotalSupport exact = support(solve(twoSites));
    assertThat(exact.withoutSite()).containsOnlyKeys("A", "B");
    assertThat(exact.withSite()).containsOnlyKeys("C");
    assertMatches(get(exact.withoutSite(), "A"), onlyB, "exact", 1e-9);
    assertMatches(get(exact.withSite(), "C"), all, "exact", 1e-9);
    TotalSupport sampled = support(Solved.asDraws(twoSites));
    assertMatches(get(sampled.withoutSite(), "A"), onlyB, "psis", 0.1);
    assertMatches(get(sampled.withSite(), "C"), all, "psis", 0.1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void leaveOneOutAgreesBetweenTheEngines(boolean persistent) {
    Model model = weak(persistent).simulate(2).model();
    Posterior sampled = Solved.asDraws(model);

    assertThat(array(sampled, "loo.logDensity"))
        .containsExactly(array(solve(model), "loo.logDensity"), within(0.04));
    assertThat(present(diagnostics(sampled).leaveOneOut()).method()).isEqualTo("psis");
  }

  @Test
  void leavingARowOutIsHoldingItOut() {
    double[] values = weak(false).simulate(3).values();
    double score = array(solve(weak(false).observed(values)), "loo.logDensity")[5];
    Model heldOut = weak(false).use(row -> row != 5).observed(values);

    assertThat(present(diagnostics(solve(heldOut)).heldOut()).logScore())
        .isCloseTo(score, within(1e-10));
    assertThat(present(diagnostics(Solved.asDraws(heldOut)).heldOut()).logScore())
        .isCloseTo(score, within(0.02));
  }

  @Test
  void aSiteThatDecidesTheAnswerIsUnreliableUntilRefitted() {
    Problem problem = new Problem(30, 20).sd(0.1);
    double[] values = problem.simulate(1).values();
    Posterior sampled = Solved.asDraws(problem.observed(values));
    Diagnostics plain = diagnostics(sampled);
    Alternative without = get(get(plain.totals(), "all").withoutSite(), "A");

    assertThat(without.method()).isEqualTo("unreliable");
    assertThat(without.mean()).containsOnlyNulls();
    assertThat(present(plain.leaveOneOut()).method()).isEqualTo("unreliable");
    assertMatches(
        get(get(Diagnostics.of(sampled, Solved.SAMPLING, true).totals(), "all").withoutSite(), "A"),
        total(problem.use(row -> row % 3 != 0).observed(values)),
        "refit",
        1e-9);
  }

  @Test
  void aCandidateSiteNeedsNoValues() {
    Problem problem = new Problem(30, 8);
    double[] values = problem.simulate(1).values();
    double allSites = first(total(problem.observed(values)).sd());
    IntStream.range(0, 10).forEach(hour -> values[3 * hour + 2] = Double.NaN);

    for (Model model :
        new Model[] {problem.observed(values), problem.use(row -> row % 3 < 2).design()}) {
      Alternative with = get(support(solve(model)).withSite(), "C");
      assertThat(first(with.sd())).isCloseTo(allSites, withinPercentage(1e-7));
      assertThat(with.mean()).containsOnlyNulls();
    }
  }

  @Test
  void priorSensitivityMatchesAScaledPrior() {
    double[] values = weak(false).simulate(1).values();
    Problem doubled = weak(false).prior(Prior.of(Family.NORMAL, constant(2), constant(0.5)));
    double moved =
        first(total(doubled.observed(values)).mean())
            - first(total(weak(false).observed(values)).mean());

    assertThat(first(support(solve(weak(false).observed(values))).priorSensitivity()))
        .isCloseTo(moved / 3, within(1e-10));
  }

  /** A lognormal that is measured in logs with the prior's sd has the log mean (μ + y) / 2. */
  @Test
  void priorSensitivityOfALognormalMatchesItsClosedForm() {
    String job =
        """
        {priors: {x: {distribution: 'lognormal', logMean: 0, logSd: 0.3}},
         conditions: ['0 ~ normal(log(x), 0.3)'], totals: {all: {weights: {x: [1]}}}}""";
    assertThat(first(support(solve(TestJobs.read(job).model())).priorSensitivity()))
        .isCloseTo(0.5 * Math.exp(-0.0225), within(0.08));
  }

  @Test
  void siteFiguresDescribeTheResiduals() {
    String job =
        """
        {sensitivity: {x: [[1], [2], [3], [4]]},
         observations: {values: [2, 2, 5, 3], sd: 1, use: false, site: ['A', 'A', 'A', 'A'],
                        time: ['2020-01-01', '2020-01-03', '2020-01-02', '2020-01-04']},
         priors: {x: {distribution: 'normal', mean: 1, sd: 0.1}}}""";
    SiteFit site = get(summary(solve(TestJobs.read(job).model())).sites(), "A");

    // In order of time the residuals are 1, 2, 0 and −1.
    assertThat(site.used()).isZero();
    assertThat(site.prior().bias()).isCloseTo(-0.5, within(1e-12));
    assertThat(site.posterior().rmse()).isCloseTo(Math.sqrt(1.5), within(1e-12));
    assertThat(site.posterior().correlation()).isCloseTo(3 / Math.sqrt(30), within(1e-12));
    assertThat(site.autocorrelation()).isCloseTo(0.15, within(1e-12));
    assertThat(site.inside68()).isEqualTo(0.5);
    assertThat(site.inside95()).isEqualTo(1);
  }

  @Test
  void predictiveIntervalsCoverStudentErrors() {
    Problem problem = new Problem(900, 3).studentT(3);
    problem.modelError(problem.unknown("sigma", Family.UNIFORM, 0.1, 0.5), Scale.MODELLED, null);
    Diagnostics diagnostics = diagnostics(solve(problem.simulate(1).model()));

    assertThat(diagnostics.sites().values())
        .hasSize(3)
        .allSatisfy(
            site -> {
              assertThat(site.inside68()).isCloseTo(0.68, within(0.08));
              assertThat(site.inside95()).isCloseTo(0.95, within(0.04));
            });
  }
}
