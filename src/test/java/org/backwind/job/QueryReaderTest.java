package org.backwind.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.backwind.job.Faults.assertOnly;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Map;
import org.backwind.model.JointQuery;
import org.backwind.model.Query;
import org.backwind.model.expression.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryReaderTest {
  private static final Job JOB =
      TestJobs.read(
          Faults.with(
              "priors: {flux: {labels: ['N', 'S']}}, totals: {UK: {weights: {flux: [1, 10]}}}, data: {d: 4}"));

  static Query query(String json) {
    return QueryReader.read(TestJobs.json(json), JOB, ArraySource.NONE, JobLimits.DEFAULT);
  }

  static JointQuery joint(String fields) {
    var document = TestJobs.json("{inversions: {jan: 'a', feb: 'b', mar: 'c'}, " + fields + "}");
    return QueryReader.readJoint(
        document, Map.of("jan", JOB, "feb", JOB, "mar", JOB), ArraySource.NONE, JobLimits.DEFAULT);
  }

  @Test
  void aQueryUsesTheJobsNamesAndItsOwn() {
    Query query =
        query(
            "{totals: {north: {weights: {flux: [1, 0]}}}, data: {e: 1}, quantities: {share: 'north / UK * d * e'}, intervene: {\"flux['S']\": 'flux[1] / 2', 'flux[0]': 0}}");
    var flux = Map.of("flux", new double[] {10, 3});
    assertThat(Expressions.evaluate(query.quantities().get(0).expression(), flux))
        .containsExactly(1);
    assertThat(query.interventions())
        .extracting(i -> i.variable() + i.positions()[0])
        .containsExactly("flux1", "flux0");
    assertThat(Expressions.evaluate(query.interventions().get(0).value(), flux))
        .containsExactly(1.5);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '§',
      textBlock =
          """
          {} | §§ | asks nothing
          {quantites: {}} | /quantites | did you mean 'quantities'?
          {quantities: {flux: '1'}} | /quantities/flux | same name as one of the job's variables
          {intervene: {UK: '0'}} | /intervene/UK | must be a variable
          {intervene: {'flux[2]': '0'}} | /intervene/flux[2] | the index 2
          {intervene: {flux: 0, 'flux[1]': 1}} | /intervene/flux[1] | a second time
          {intervene: {flux: [1, 2, 3]}} | /intervene/flux | has 3 values
          """)
  void aBadQueryIsExplained(String json, String pointer, String detail) {
    assertOnly(
        assertThrows(InvalidJobException.class, () -> query(json)).faults(), pointer, detail);
  }

  @Test
  void aJointQueryListsOnlyWhatItUses() {
    JointQuery query =
        joint("correlation: 0.5, quantities: {change: \"mar.UK - jan.flux['S'] + mar.UK\"}");
    assertThat(query.inputs())
        .extracting(i -> i.job() + i.member())
        .containsExactly("2UK", "0flux");
    assertThat(query.correlation()[2]).containsExactly(0.5, 0.5, 1);
    var values = Map.of("mar.UK", new double[] {7}, "jan.flux", new double[] {1, 2});
    assertThat(Expressions.evaluate(query.quantities().get(0).expression(), values))
        .containsExactly(12);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          null | is required
          -0.6 | from -0.5 to 1
          [[1, 0], [0, 1]] | has 2 rows
          [[1, 1, 0], [1, 1, 1], [0, 1, 1]] | not positive semidefinite
          """)
  void theCorrelationBetweenJobsMustBeStatedAndPossible(String correlation, String detail) {
    String fields = "quantities: {q: 'jan.UK'}, correlation: " + correlation;
    assertOnly(
        assertThrows(InvalidJobException.class, () -> joint(fields)).faults(),
        "/correlation",
        detail);
  }
}
