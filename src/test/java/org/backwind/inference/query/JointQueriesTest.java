package org.backwind.inference.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.backwind.inference.summary.Solved.first;
import static org.backwind.inference.summary.Solved.get;
import static org.backwind.inference.summary.Solved.present;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.backwind.inference.Posterior;
import org.backwind.inference.summary.Estimate;
import org.backwind.inference.summary.Solved;
import org.backwind.job.ArraySource;
import org.backwind.job.Job;
import org.backwind.job.JobLimits;
import org.backwind.job.QueryReader;
import org.backwind.job.TestJobs;
import org.backwind.model.JointQuery;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JointQueriesTest {
  /** Two fluxes of 10 ± sd that correlate at a half, with the totals UK and FR. */
  private static Job month(double sd) {
    return TestJobs.read(
        """
        {priors: {flux: {distribution: 'normal', mean: 10, sd: %s, correlation: [{matrix: [[1, 0.5], [0.5, 1]]}]}},
         sensitivity: {flux: [[1, 1]]}, observations: {values: [0], sd: 1, use: false},
         totals: {UK: {weights: {flux: [1, 0]}}, FR: {weights: {flux: [0, 1]}}}}"""
            .formatted(sd));
  }

  private static Answer ask(
      Job jan, Job feb, Function<Model, Posterior> solve, double correlation, String questions) {
    String json =
        "{inversions: {jan: 'a', feb: 'b'}, correlation: %s, %s}".formatted(correlation, questions);
    JointQuery query =
        QueryReader.readJoint(
            TestJobs.json(json),
            Map.of("jan", jan, "feb", feb),
            ArraySource.NONE,
            JobLimits.DEFAULT);
    return JointQueries.answer(
        List.of(solve.apply(jan.model()), solve.apply(feb.model())), query, 1);
  }

  /** January's sd is 1 and February's 2. The sampled jobs share their seed, and so their noise. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jan.UK + feb.UK               | 0    | 20 | 5
          jan.UK + feb.UK               | 0.5  | 20 | 7
          jan.UK + feb.UK               | 1    | 20 | 9
          -jan.UK + feb.UK              | 0.5  | 0  | 3
          jan.UK + feb.FR               | -0.5 | 20 | 3
          jan.flux + feb.flux           | 0.5  | 20 | 7
          jan.flux[1] + feb.flux[1]     | 0.5  | 20 | 7
          sum(jan.flux) + sum(feb.flux) | 0.5  | 40 | 21
          sum(jan.flux + feb.flux)      | 0.5  | 40 | 21
          jan.UK + jan.FR + feb.UK      | 0.5  | 30 | 10
          jan.UK - jan.FR               | 0.5  | 0  | 1
          jan.UK + jan.UK + feb.UK      | 0    | 30 | 8
          """)
  void sumsHaveTheStatedCorrelation(
      String expression, double correlation, double mean, double variance) {
    String question = "quantities: {q: '" + expression + "'}";
    double sd = Math.sqrt(variance);

    Estimate exact =
        get(ask(month(1), month(2), Solved::solve, correlation, question).quantities(), "q");
    assertThat(first(exact.mean())).isCloseTo(mean, within(1e-10));
    assertThat(first(exact.sd())).isCloseTo(sd, within(1e-10));
    Estimate sampled =
        get(ask(month(1), month(2), Solved::asDraws, correlation, question).quantities(), "q");
    assertThat(first(sampled.mean())).isCloseTo(mean, within(0.1 * sd));
    assertThat(first(sampled.sd())).isCloseTo(sd, withinPercentage(5));
  }

  @Test
  void totalsCovaryAndProbabilitiesAreDrawn() {
    Answer answer =
        ask(
            month(1),
            month(2),
            Solved::solve,
            0.5,
            """
            totals: {year: {weights: {'jan.flux': [[1, 0], [0, 1]], 'feb.flux': [[1, 0], [0, 1]]}}},
            quantities: {rose: 'feb.UK - jan.UK > sqrt(3)', known: '1 + 1'}""");

    assertThat(first(present(get(answer.totals(), "year").covariance()).get(1)))
        .isCloseTo(3.5, within(1e-10));
    assertThat(first(get(answer.quantities(), "rose").mean())).isCloseTo(0.1587, within(0.007));
    assertThat(first(get(answer.quantities(), "known").mean())).isEqualTo(2);
  }

  @Test
  void networkDesignsGiveSdsAndNoMeans() {
    Job design =
        TestJobs.read(
            """
            {priors: {x: {distribution: 'normal', mean: 10, sd: 1}},
             sensitivity: {x: [[1]]}, observations: {sd: 1}}""");
    String questions = "quantities: {both: 'jan.x + feb.x', rose: 'feb.x > jan.x'}";
    Answer answer = ask(design, design, Solved::solve, 0.5, questions);

    Estimate both = get(answer.quantities(), "both");
    assertThat(first(both.sd())).isCloseTo(Math.sqrt(1.5), within(1e-10));
    assertThat(both.mean()).containsOnlyNulls();
    assertThat(get(answer.quantities(), "rose").mean()).containsOnlyNulls();
    assertThat(answer.findings()).isEmpty();
  }

  @Test
  void elementsAreTiedByLabelAndNotByPosition() {
    String job =
        "{priors: {x: {distribution: 'normal', mean: 0, sd: 1, labels: %s}}, conditions: ['0 ~ normal(x, 1)']}";
    Job jan = TestJobs.read(job.formatted("['UK', 'FR']"));
    Job feb = TestJobs.read(job.formatted("['FR', 'UK']"));
    String question =
        """
        quantities: {q: "jan.x['UK'] + 2 * jan.x['FR'] - feb.x['UK']"}""";

    assertThat(first(get(ask(jan, feb, Solved::solve, 1, question).quantities(), "q").sd()))
        .isCloseTo(Math.sqrt(2), within(1e-10));
  }

  @Test
  void aCorrelationWithNothingToActOnIsRefused() {
    Job other =
        TestJobs.read(
            "{priors: {z: {distribution: 'normal', mean: 0, sd: 1}}, conditions: ['0 ~ normal(z, 1)']}");

    assertThatThrownBy(
            () ->
                ask(
                    month(1),
                    other,
                    Solved::solve,
                    0.5,
                    "quantities: {q: 'jan.UK + jan.FR + feb.z'}"))
        .isInstanceOf(ModelException.class)
        .hasMessageContaining("jan and feb");
  }
}
