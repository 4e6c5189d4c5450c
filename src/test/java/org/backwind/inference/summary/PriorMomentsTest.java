package org.backwind.inference.summary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.backwind.job.TestJobs;
import org.backwind.model.Model;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PriorMomentsTest {
  private static final String PRIORS =
      """
      u: {distribution: 'uniform', lower: 0, upper: 3},
      g: {distribution: 'gamma', shape: [2, 8], rate: 2},
      heavy: {distribution: 'cauchy', location: 0, scale: 1, lower: 0},
      free: {distribution: 'flat'},
      logs: {distribution: 'lognormal', logMean: 0, logSd: 1, correlation: [{matrix: [[1, 0.5], [0.5, 1]]}]},
      grid: {distribution: 'normal', mean: 1, sd: 2,
             correlation: [{identity: 2}, {matrix: [[1, 0.5], [0.5, 1]]}]},
      nested: {distribution: 'normal', mean: 'g[0]', sd: 'u', correlation: [{matrix: [[1, 0.5], [0.5, 1]]}]},
      funnel: {distribution: 'normal', mean: 0, sd: 'heavy'},
      chained: {distribution: 'exponential', mean: 'u'},
      a: {distribution: 'normal', mean: 0, sd: 1},
      b: {distribution: 'normal', mean: 0, sd: 1}""";

  /** Each mean and variance is worked by hand. A tolerance of 0 asks for the closed form. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2 * u + sum(g)       | 8                  | 5.5                | 0
          sum(logs)            | 3.2974425414002564 | 12.868363024701248 | 0
          sum(grid)            | 4                  | 24                 | 0
          grid[0] + 2 * grid[2]| 3                  | 20                 | 0
          nested[1]            | 1                  | 3.5                | 0
          sum(nested) + g[0]   | 3                  | 13.5               | 0
          chained              | 1.5                | 3.75               | 10
          u * g[1]             | 6                  | 18                 | 5
          heavy > 1            | 0.5                | 0.25               | 5
          funnel + 1           | 1                  | NaN                | 0
          heavy                | NaN                | NaN                | 0
          free + u             | NaN                | NaN                | 0
          a / b                | NaN                | NaN                | 0
          """)
  void matchesHandWorkedMoments(String expression, double mean, double variance, double percent) {
    Model model =
        TestJobs.read(
                "{priors: {%s}, quantities: {q: '%s'}, conditions: ['u > 1']}"
                    .formatted(PRIORS, expression))
            .model();
    Moments moments = new PriorMoments(model, 1).of(model.quantities().get(0).expression());

    assertClose(moments.mean()[0], mean, percent);
    assertClose(moments.sd()[0], Math.sqrt(variance), percent);
  }

  private static void assertClose(double actual, double expected, double percent) {
    if (Double.isNaN(expected)) {
      assertThat(actual).isNaN();
    } else {
      assertThat(actual).isCloseTo(expected, withinPercentage(Math.max(percent, 1e-10)));
    }
  }
}
