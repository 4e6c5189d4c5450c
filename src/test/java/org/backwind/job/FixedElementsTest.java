package org.backwind.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.backwind.inference.summary.Solved.get;
import static org.backwind.inference.summary.Solved.present;
import static org.backwind.job.Faults.assertOnly;

import org.backwind.inference.Engines;
import org.backwind.inference.Monitor;
import org.backwind.inference.summary.Estimate;
import org.backwind.inference.summary.Solved;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A prior sd of zero, as in the cells where an inventory has no emissions. */
class FixedElementsTest {
  private static Estimate flux(String json) {
    Job job = TestJobs.read(json);
    var posterior = Engines.solve(job.model(), job.engine(), Solved.SAMPLING, Monitor.NONE);
    return get(Solved.summary(posterior).variables(), "flux");
  }

  private static void assertMean(Estimate estimate, int element, double expected) {
    Double error = estimate.mcse() == null ? null : estimate.mcse().get(element);
    double mcse = error == null ? 0 : error;
    assertThat(present(estimate.mean()).get(element))
        .isCloseTo(expected, within(mcse > 0 ? 4.5 * mcse : 1e-12 * Math.abs(expected)));
  }

  /**
   * The reading less the fixed 3 is 8, and sees the first element, 2 ± 1, with an error of 1. The
   * last follows it with a correlation of 1/4, where knowing the middle one would leave none.
   */
  @ParameterizedTest
  @ValueSource(strings = {"analytic", "mcmc"})
  void theOthersKeepTheirOwnCorrelation(String engine) {
    String[] spreads = {
      "sd: [1, 0, 2], correlation: [{matrix: [[1, 0.5, 0.25], [0.5, 1, 0.5], [0.25, 0.5, 1]]}]",
      "covariance: [[1, 0, 0.5], [0, 0, 0], [0.5, 0, 4]]"
    };
    for (String spread : spreads) {
      Estimate flux =
          flux(
              """
              {sensitivity: {flux: [[1, 1, 0]]}, observations: {values: [11], sd: 1}, engine: '%s',
               priors: {flux: {distribution: 'normal', mean: [2, 3, 4], %s}}}"""
                  .formatted(engine, spread));
      assertMean(flux, 0, 5);
      assertMean(flux, 1, 3);
      assertMean(flux, 2, 5.5);
      assertThat(flux.priorMean()).containsExactly(2.0, 3.0, 4.0);
      assertThat(present(flux.sd()).get(1)).isZero();
    }
  }

  /** With nothing observed each element keeps its prior mean. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "'lognormal', mean: 'inventory', sd: '0.5 * inventory'",
        "'lognormal', mean: 'level * inventory', sd: 'level * inventory / 2', lower: 0",
        "'normal', mean: 'inventory', sd: 'level * inventory'",
        "'normal', mean: 'inventory', sd: '0.1 * inventory', lower: 0",
        "'normal', mean: 'inventory', sd: '0.1 * inventory', lower: 0, correlation: [{matrix: [[1, 0.9], [0.9, 1]]}]"
      })
  void aCellWithNoEmissionsStaysAtZero(String prior) {
    Estimate flux =
        flux(
            """
            {data: {inventory: [0, 4]},
             priors: {level: {distribution: 'uniform', lower: 0.5, upper: 1.5},
                      flux: {distribution: %s}}}"""
                .formatted(prior));
    assertMean(flux, 0, 0);
    assertMean(flux, 1, 4);
    assertThat(present(flux.priorSd()).get(0)).isZero();
  }

  @Test
  void aFixedElementMustBePossible() {
    String job = "{priors: {x: {distribution: %s}}}";
    assertOnly(
        Faults.of(job.formatted("'normal', mean: [1, -1], sd: [1, 0], lower: 0")),
        "/priors/x",
        "sd of 0 at element 1");
    assertOnly(
        Faults.of(job.formatted("'lognormal', mean: [1, 0], sd: 1")),
        "/priors/x/mean",
        "is 0 at element 1");
    assertOnly(
        Faults.of(job.formatted("'normal', mean: 0, covariance: [[1, 0.1], [0.1, 0]]")),
        "/priors/x/covariance",
        "not positive semidefinite");
  }
}
