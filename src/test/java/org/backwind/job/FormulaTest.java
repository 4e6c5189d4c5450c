package org.backwind.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.backwind.job.Faults.assertOnly;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.backwind.model.Condition;
import org.backwind.model.Model;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormulaTest {
  private static final Map<String, double[]> POINT =
      Map.of("x", new double[] {2, 3, 5}, "y", new double[] {4}, "k", new double[] {1});

  private static String job(String more) {
    return """
        {priors: {x: {distribution: 'flat', labels: ['a', 'b', 'c']}, y: {distribution: 'flat'},
                  k: {distribution: 'categorical', probabilities: [0.25, 0.75]}},
         data: {M: [[1, 0, 1], [0, 2, 0]], at: [2, 0], names: ['c', 'c', 'a']},
         totals: {'North Sea': {weights: {x: [1, 1, 0], y: 10}}}, %s}
        """
        .formatted(more);
  }

  private static String quantity(String text) {
    return job("quantities: {q: \"" + text + "\", twice: '2 * x'}");
  }

  private static double[] value(Expression expression) {
    return Expressions.evaluate(expression, POINT);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '§',
      textBlock =
          """
          1 + 2 * y - 6 / 3 / 2          | 8
          -y^2                           | -16
          2^3^2                          | 512
          2 ** -1 * y                    | 2
          y - -x                         | 6 7 9
          .5e1 * (y + 1.)                | 25
          x > 2                          | 0 1 1
          2 < x <= y                     | 0 1 0
          (2 < x) <= y                   | 1 1 1
          where(x != 3, x, -1)           | 2 -1 5
          min(x) + max(x, y, 4.5)        | 6.5 6.5 7
          sum(x) / mean(x)               | 3
          sqrt(abs(-y)) * exp(log(y))    | 8
          normalLogCdf(y - 4) / log(2)   | -1
          dot(x, x)                      | 38
          dot(M, x)                      | 7 6
          x[1] + x['c']                  | 8
          x[at]                          | 5 2
          x[names]                       | 5 5 2
          x[['b', 'a']] - x[[0, 1]]      | 1 -1
          x[1:] + x[:2]                  | 5 8
          twice['b']                     | 6
          x * (names == 'c')             | 2 3 0
          [y, 7][k]                      | 7
          M[k] * x                       | 0 6 0
          `North Sea` + 1                | 46
          North Sea                      | 45
          """)
  void anExpressionHasItsValue(String text, String expected) {
    Model model = TestJobs.read(quantity(text)).model();
    assertThat(value(model.quantities().get(0).expression()))
        .containsExactly(
            Arrays.stream(expected.split(" ")).mapToDouble(Double::parseDouble).toArray(),
            within(1e-13));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '§',
      textBlock =
          """
          x +              | character 4 ends too soon
          x + * y          | character 5 has an unexpected '*'
          x $ y            | character 3 has an unexpected '$'
          2 x              | character 3 has an unexpected 'x'
          x = 1            | character 3 has a single '='
          x['a]            | character 3 has a quotation mark
          1 + twise        | character 5 names 'twise', an unknown variable; did you mean 'twice'?
          1 + sqr(y)       | character 5 calls the unknown function 'sqr'; did you mean 'sqrt'?
          exp(x, y)        | gives exp 2 arguments
          x + at           | character 3 combines 3 elements with 2
          x[3]             | character 3 has the index 3
          x[-1]            | has the index -1
          x['d']           | the unknown label 'd'
          x[y]             | can index only by known positions
          x[k]             | picks among 3 by a variable with 2 categories
          x[2:9]           | within 0:3
          M * x            | combines 3 elements with 6
          dot(M, at)       | a matrix of 3 columns by 2 elements
          x + 'a'          | has text where numbers are needed
          y + log(-1)      | character 5 gives NaN
          1e999            | too large
          1 ~ normal(y, 1) | only a condition may
          q + 1            | q → q
          """)
  void anErrorPointsAtItsCharacter(String text, String detail) {
    assertOnly(Faults.of(quantity(text)), "/quantities/q", detail);
  }

  @Test
  void lengthAndDepthAreLimited() {
    assertOnly(Faults.of(quantity("y".repeat(10_001))), "/quantities/q", "the limit is 10000");
    for (String opening : List.of("(", "-", "y^", "exp(", "[", "x[")) {
      assertOnly(
          Faults.of(quantity(opening.repeat(2000) + "y")), "/quantities/q", "nested more than 64");
    }
    assertOnly(
        Faults.of(quantity("y+".repeat(4000) + "y")), "/quantities/q", "more than 500 operations");
    Model sum = TestJobs.read(quantity("y+".repeat(450) + "y")).model();
    assertThat(value(sum.quantities().get(0).expression())).containsExactly(451 * 4);
  }

  @Test
  void conditionsKeepTheirSidesAsWritten() {
    Model model =
        TestJobs.read(
                job(
                    "conditions: ['x[0] / y == 2', '1 < y <= `North Sea`', '[1, 2, 3] ~ lognormal(logSd=2, logMean=x)', '7 ~ normal(x, sd=y)']"))
            .model();
    List<Condition> conditions = model.conditions();
    assertThat(value(((Condition.Exact) conditions.get(0)).difference())).containsExactly(-1.5);
    var lower = (Condition.Inequality) conditions.get(1);
    var upper = (Condition.Inequality) conditions.get(2);
    assertThat(value(lower.lesser())).containsExactly(1);
    assertThat(List.of(lower.strict(), upper.strict())).containsExactly(true, false);
    assertThat(upper.greater()).isSameAs(model.totals().get(0).expression());
    var lognormal = (Condition.Noisy) conditions.get(3);
    assertThat(lognormal.family()).isEqualTo(Family.LOGNORMAL);
    assertThat(value(lognormal.parameters().get(1))).containsExactly(2);
    assertThat(((Condition.Noisy) conditions.get(4)).data()).containsExactly(7, 7, 7);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '§',
      textBlock =
          """
          x + y                                 | must be a comparison
          1 < 2                                 | involves no variable
          y != 1                                | cannot condition on !=
          y ~ normal(1, 2)                      | where data must stand
          1 ~ norml(y, 2)                       | did you mean 'normal'?
          1 ~ gamma(y, 2)                       | needs named arguments
          1 ~ gamma(shape=y)                    | needs the arguments 'shape', 'rate'
          1 ~ gamma(shape=y, scale=1)           | unknown argument 'scale'
          1 ~ normal(y, -2)                     | character 15 has a parameter sd that is -2
          at ~ normal(x, 1)                     | has 3 elements, where the rest have 2
          0 ~ lognormal(mean=y, sd=1)           | has data that is 0
          3 ~ categorical(probabilities=x)      | the categories are 0 to 2
          """)
  void aBadConditionIsExplained(String text, String detail) {
    assertOnly(Faults.of(job("conditions: [\"" + text + "\"]")), "/conditions/0", detail);
  }
}
