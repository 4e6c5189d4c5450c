package org.backwind.inference.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.backwind.inference.summary.Solved.array;
import static org.backwind.inference.summary.Solved.first;
import static org.backwind.inference.summary.Solved.get;
import static org.backwind.inference.summary.Solved.present;

import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.backwind.inference.Posterior;
import org.backwind.inference.query.Answer.Measurements;
import org.backwind.inference.summary.Estimate;
import org.backwind.inference.summary.Solved;
import org.backwind.job.ArraySource;
import org.backwind.job.Job;
import org.backwind.job.JobLimits;
import org.backwind.job.QueryReader;
import org.backwind.job.TestJobs;
import org.backwind.model.ModelException;
import org.junit.jupiter.api.Test;

class QueriesTest {
  /** Two unit normals whose sum reads 3 ± 1: each is 1 ± √⅔, and they covary by −⅓. */
  private static final String PAIR =
      """
      {sensitivity: {flux: [[1, 1], [4, 0]]},
       observations: {values: [3, 10], sd: 1, use: [true, false], site: ['near', 'far']},
       priors: {flux: {distribution: 'normal', mean: 0, sd: 1}}, totals: {all: {weights: {flux: [1, 1]}}}}""";

  private record Finished(Job job, Posterior posterior) {
    static Finished of(String json) {
      Job job = TestJobs.read(json);
      return new Finished(job, Solved.solve(job.model()));
    }

    Answer ask(String query) {
      return Queries.answer(
          posterior,
          QueryReader.read(TestJobs.json(query), job, ArraySource.NONE, JobLimits.DEFAULT),
          1);
    }
  }

  private static void assertExact(Estimate estimate, double mean, double variance) {
    assertThat(first(estimate.mean())).isCloseTo(mean, within(1e-10));
    assertThat(first(estimate.sd())).isCloseTo(Math.sqrt(variance), within(1e-7));
  }

  @Test
  void newTotalsAndQuantitiesKeepTheJointUncertainty() {
    Answer answer =
        Finished.of(PAIR)
            .ask(
                """
                {totals: {gap: {weights: {flux: [1, -1]}}},
                 quantities: {rest: 'all - flux[0]', high: 'all > 2.5', product: 'flux[0] * flux[1]'}}""");

    assertExact(get(answer.totals(), "gap"), 0, 2);
    assertExact(get(answer.quantities(), "rest"), 1, 2.0 / 3);
    Estimate high = get(answer.quantities(), "high");
    assertThat(first(high.mean()))
        .isCloseTo(
            NormalDistribution.of(2, Math.sqrt(2.0 / 3)).survivalProbability(2.5),
            within(5 * first(high.mcse())));
    Estimate product = get(answer.quantities(), "product");
    assertThat(first(product.mean())).isCloseTo(2.0 / 3, within(5 * first(product.mcse())));
    assertThat(answer.sites()).isNull();
  }

  @Test
  void shuttingASourceLeavesItsNeighbourAlone() {
    Answer answer = Finished.of(PAIR).ask("{intervene: {'flux[0]': '0'}}");

    assertExact(get(answer.variables(), "flux"), 0, 0);
    assertExact(get(answer.totals(), "all"), 1, 2.0 / 3);
    Measurements sites = present(answer.sites());
    assertThat(sites.change().labels()).containsExactly("far", "near");
    assertThat(sites.measured()).containsExactly(10.0, 3.0);
    assertExact(sites.change(), -4, 32.0 / 3);
    assertExact(sites.wouldMeasure(), 6, 32.0 / 3);
    assertThat(first(sites.values())).isCloseTo(2, within(1e-10));
  }

  /** The child reads 3 ± 1, so the level and the child's own noise are each 1 ± √⅔. */
  @Test
  void anExactChildKeepsItsNoise() {
    Finished nested =
        Finished.of(
            """
            {sensitivity: {child: [[1]]}, observations: {values: [3], sd: 1},
             priors: {child: {distribution: 'normal', mean: 'level', sd: 1},
                      level: {distribution: 'normal', mean: 0, sd: 1}}}""");

    assertExact(get(nested.ask("{intervene: {level: '10'}}").variables(), "child"), 11, 2.0 / 3);
    Answer upstream = nested.ask("{intervene: {child: '0'}, quantities: {parent: 'level'}}");
    assertThat(upstream.variables()).containsOnlyKeys("child");
    assertExact(get(upstream.quantities(), "parent"), 1, 2.0 / 3);
  }

  @Test
  void descendantsOfAnyFamilyKeepTheirQuantiles() {
    Finished chain =
        Finished.of(
            """
            {priors: {scale: {distribution: 'uniform', lower: 1, upper: 2},
                      wait: {distribution: 'exponential', mean: 'scale'},
                      half: {distribution: 'normal', mean: 0, sd: 'wait + scale', lower: 0},
                      skewed: {distribution: 'lognormal', logMean: 'log(scale)', logSd: 0.5},
                      coin: {distribution: 'uniform', lower: 0, upper: 1}},
             conditions: ['2 ~ normal(wait, 1)']}""");
    Answer answer = chain.ask("{intervene: {scale: '3 * scale'}}");

    assertThat(answer.variables()).containsOnlyKeys("scale", "wait", "half", "skewed");
    answer
        .variables()
        .forEach(
            (name, estimate) ->
                assertThat(first(estimate.mean()))
                    .as(name)
                    .isCloseTo(3 * array(chain.posterior, "mean." + name)[0], within(1e-8)));
  }

  @Test
  void errorsThatScaleWithTheSignalShrinkWithIt() {
    Finished scaled =
        Finished.of(
            """
            {sensitivity: {flux: [[2], [5]]}, observations: {values: [103, 104], sd: 0.5, offset: 100},
             priors: {flux: {distribution: 'lognormal', mean: 1, sd: 1}},
             modelError: {sd: 0.4, scale: 'modelled', of: ['flux']}}""");
    double[] x = array(scaled.posterior, "draws.flux");
    IntToDoubleFunction halved =
        s ->
            100 + x[s] + (3 - 2 * x[s]) * Math.hypot(0.5, 0.4 * x[s]) / Math.hypot(0.5, 0.8 * x[s]);

    assertThat(first(present(scaled.ask("{intervene: {flux: 'flux / 2'}}").sites()).values()))
        .isCloseTo(
            IntStream.range(0, x.length).mapToDouble(halved).average().orElseThrow(), within(1e-9));
    assertThat(
            first(present(scaled.ask("{intervene: {flux: 'flux'}}").sites()).wouldMeasure().mean()))
        .isCloseTo(103.5, within(1e-9));
  }

  @Test
  void anOffsetMovesItsOwnSite() {
    Finished biased =
        Finished.of(
            """
            {sensitivity: {flux: [[1], [2], [3]]},
             observations: {values: [2, 4, 5], sd: 1, offset: 'bias', site: ['A', 'B', 'B']},
             priors: {flux: {distribution: 'normal', mean: 1, sd: 1},
                      bias: {distribution: 'normal', mean: 0, sd: 1, per: ['site']}}}""");
    double bias = array(biased.posterior, "mean.bias")[1];
    Measurements sites = present(biased.ask("{intervene: {'bias[1]': '0'}}").sites());

    assertThat(sites.values().stream().mapToDouble(Solved::present).toArray())
        .containsExactly(new double[] {2, 4 - bias, 5 - bias}, within(1e-10));
  }

  @Test
  void aChangedCorrelationLengthIsRefused() {
    Finished correlated =
        Finished.of(
            """
            {priors: {length: {distribution: 'uniform', lower: 50, upper: 100},
                      x: {distribution: 'normal', mean: 0, sd: 1,
                          correlation: [{kernel: 'exponential', length: 'length', lat: [0, 1], lon: [0, 0]}]}},
             conditions: ['1 ~ normal(x[0], 1)']}""");

    assertThatThrownBy(() -> correlated.ask("{intervene: {length: '10'}}"))
        .isInstanceOf(ModelException.class)
        .hasMessageContaining("correlation length of x");
  }
}
