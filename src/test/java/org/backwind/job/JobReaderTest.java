package org.backwind.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.backwind.job.Faults.with;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.backwind.arrays.NumberArray;
import org.backwind.job.array.Matrices;
import org.backwind.model.Correlation;
import org.backwind.model.Model;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.backwind.model.PerRow;
import org.backwind.model.Prior;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobReaderTest {
  private static Model model(String changes) {
    return TestJobs.read(with(changes)).model();
  }

  private static double[] known(Expression expression) {
    return Expressions.evaluate(expression, Map.of());
  }

  @Test
  void theResolvedJobHasItsDefaultsAndFileIdsAndReadsAsItself() {
    var arrays =
        Map.of("january/mean.flux", NumberArray.vector(2, 3), "y", NumberArray.vector(1, 1, 1));
    var document =
        TestJobs.json(
            with(
                """
                priors: {flux: {mean: {inversion: 'january', array: 'mean.flux'}}, a: {distribution: 'exponential', mean: 1}},
                observations: {sd: {file: 'y'}, values: {simulate: {}}}, modelError: {sd: 'a', timescale: 'P1D'}
                """));
    var before = document.deepCopy();
    Job job = JobReader.check(document, TestJobs.source(arrays), JobLimits.DEFAULT);
    Job again = JobReader.read(job.resolved(), TestJobs.source(arrays));

    assertThat(document).isEqualTo(before);
    assertThat(job.resolved().at("/priors/flux/mean"))
        .isEqualTo(TestJobs.json("{file: 'id:january/mean.flux'}"));
    assertThat(job.resolved().get("priors").propertyNames()).containsExactly("flux", "a");
    assertThat(job.resolved().get("modelError"))
        .isEqualTo(
            TestJobs.json(
                "{sd: 'a', timescale: 'P1D', scale: 'constant', power: 2, floor: 0, within: ['site']}"));
    assertThat(job.files())
        .extracting(ArraySource.DataFile::name)
        .containsOnly("y", "january/mean.flux");
    assertThat(again.resolved()).isEqualTo(job.resolved());
    assertThat(again.sampling()).isEqualTo(job.sampling());
    assertThat(again.truth().get("flux")).containsExactly(job.truth().get("flux"));
    assertThat(again.model().observations().values())
        .containsExactly(job.model().observations().values());
  }

  @Test
  void aSimulationFollowsItsTruth() {
    Job job =
        TestJobs.read(
            with(
                "observations: {sd: 1e-9, values: {simulate: {truth: {flux: [10, 1]}, seed: 1}}}"));
    assertThat(job.model().observations().values())
        .containsExactly(new double[] {12, 34, 56}, within(1e-7));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '§',
      textBlock =
          """
          'site'          | MHD TAC                               | 1 0 1
          'site', 'month' | MHD/2019-01 TAC/2019-01 TAC/2019-02   | 2 0 1
          'month', 'site' | 2019-01/MHD 2019-01/TAC 2019-02/TAC   | 2 0 1
          'year'          | 2019                                  | 0 0 0
          'day'           | 2019-01-01 2019-01-31 2019-02-01      | 2 1 0
          'P10D'          | 2019-01-01 2019-01-31                 | 1 1 0
          'P1M'           | 2019-01-01 2019-02-01                 | 1 0 0
          'PT5H'          | 2019-01-01T05:00 2019-01-31T20:00     | 1 1 0
          'inlet'         | 54 100                                | 1 0 1
          """)
  void perSortsAndLabelsTheCombinationsThatOccur(String keys, String labels, String elements) {
    Model model =
        model(
            "observations: {offset: 'b', groups: {inlet: [100, 54, 100]}}, priors: {b: {distribution: 'flat', per: [%s]}}"
                .formatted(keys));
    assertThat(model.variable("b").labels()).containsExactly(labels.split(" "));
    assertThat(
            IntStream.range(0, 3).mapToObj(row -> "" + model.observations().offset().element(row)))
        .containsExactly(elements.split(" "));
  }

  @Test
  void variablesWithPerMeetEachOtherRowByRow() {
    Model model =
        model(
            """
            observations: {offset: 'bySite + byMonth + level'}, data: {level: [100, 200, 300]},
            priors: {bySite: {distribution: 'flat', per: ['site']}, byMonth: {distribution: 'flat', per: ['month']},
                     both: {distribution: 'normal', mean: 'bySite', sd: 1, per: ['site', 'month']}}
            """);
    var values = Map.of("bySite", new double[] {1, 2}, "byMonth", new double[] {10, 20});
    PerRow offset = model.observations().offset();
    assertThat(Expressions.evaluate(offset.source(), values)).containsExactly(122, 211, 312);
    assertThat(Expressions.evaluate(model.variable("both").prior().parameters().get(0), values))
        .containsExactly(1, 2, 2);
  }

  @Test
  void aLognormalKeepsItsMeanAndSd() {
    Prior prior =
        model("priors: {flux: {distribution: 'lognormal', mean: 3, sd: [4, 3e-9]}}")
            .variable("flux")
            .prior();
    double[] logMean = known(prior.parameters().get(0));
    double[] logSd = known(prior.parameters().get(1));
    assertThat(Math.exp(logMean[0] + logSd[0] * logSd[0] / 2)).isCloseTo(3, within(1e-14));
    assertThat(3 * Math.sqrt(Math.expm1(logSd[0] * logSd[0]))).isCloseTo(4, within(1e-14));
    assertThat(logSd[1]).isCloseTo(1e-9, within(1e-23));
  }

  @Test
  void aCovarianceBecomesSdsAndACorrelation() {
    Prior prior =
        model("priors: {flux: {sd: null, covariance: [[4e-24, 3e-12], [3e-12, 9]]}}")
            .variable("flux")
            .prior();
    assertThat(known(prior.parameters().get(1)))
        .containsExactly(new double[] {2e-12, 3}, within(1e-27));
    var factor = (Correlation.Given) prior.correlation().factors().get(0);
    assertThat(Matrices.values(factor.matrix()))
        .containsExactly(new double[] {1, 0.5, 0.5, 1}, within(1e-15));
  }

  @Test
  void kernelsMeasureChordsAndHours() {
    var factors =
        model(
                """
                priors: {x: {distribution: 'normal', mean: 0, sd: 1, correlation: [
                  {kernel: 'matern32', length: 'P1DT12H', time: ['2019-01-01', '2019-01-02T01:00+01:00']},
                  {kernel: 'spherical', length: 100, lat: [0, 90, 0], lon: [170, 0, -130]}]}}
                """)
            .variable("x")
            .prior()
            .correlation()
            .factors();
    var time = (Correlation.Kernel) factors.get(0);
    var space = (Correlation.Kernel) factors.get(1);
    assertThat(known(time.length())).containsExactly(36);
    assertThat(time.distance(0, 1)).isEqualTo(24);
    assertThat(space.distance(0, 1)).isCloseTo(6371 * Math.sqrt(2), within(1e-9));
    assertThat(space.distance(0, 2)).isCloseTo(6371, within(1e-9));
  }

  @Test
  void priorModelledIsTakenAtThePriorMeans() {
    String job =
        "observations: {priorModelled: [3, 7, 11]}, priors: {flux: %s, mu: {distribution: 'uniform', lower: 1, upper: 5}, s: {distribution: 'cauchy', location: 0, scale: 1, lower: 0}}";
    Observations lognormal =
        model(job.formatted("{distribution: 'lognormal', mean: 'mu * [1, 2]', sd: 's'}"))
            .observations();
    assertThat(lognormal.terms().get(0).origin())
        .containsExactly(new double[] {3, 6}, within(1e-12));
    Observations halfNormal = model(job.formatted("{mean: 0, sd: 2, lower: 0}")).observations();
    assertThat(halfNormal.terms().get(0).origin()[0])
        .isCloseTo(2 * Math.sqrt(2 / Math.PI), within(1e-12));
    Faults.assertOnly(
        Faults.of(with(job.formatted("{mean: 'exp(mu)'}"))),
        "/observations/priorModelled",
        "no closed form");
  }

  @Test
  void aRowWithoutAValueNeedsNoError() {
    Observations observations =
        model("observations: {values: [3, null, 11], sd: [1, null, 'Infinity']}").observations();
    assertThat(observations.fittedRows()).containsExactly(0);
  }

  @Test
  void modelErrorsPersistWithinSites() {
    ModelError.Persistence persistence =
        model("modelError: {sd: 1, timescale: 'PT90M'}")
            .observations()
            .errors()
            .modelError()
            .persistence();
    assertThat(known(persistence.timescale())).containsExactly(1.5);
    assertThat(persistence.series()).containsExactly(1, 0, 1);
    assertThat(persistence.hours()).containsExactly(31 * 24 - 6, 31 * 24 - 7, 0);
  }

  @Test
  void aVariableTakesOrIsConvertedToTheUnitsOfItsPlace() {
    Model model =
        model(
            """
            observations: {units: 'ppb', offset: 'b'}, modelError: {sd: 's', timescale: 'tau'},
            priors: {b: {distribution: 'flat', units: 'ppm'}, s: {distribution: 'exponential', mean: 1},
                     tau: {distribution: 'exponential', mean: 1, units: 'days'}}
            """);
    var values = Map.of("b", new double[] {2}, "tau", new double[] {2});
    Observations observations = model.observations();
    assertThat(model.variable("s").units()).isEqualTo("ppb");
    assertThat(Expressions.evaluate(observations.offset().source(), values)[0])
        .isCloseTo(2000, within(1e-9));
    assertThat(
            Expressions.evaluate(
                observations.errors().modelError().persistence().timescale(), values))
        .containsExactly(48);
  }

  @Test
  void aHierarchyMayBeDeepAndInAnyOrder() {
    String chain =
        IntStream.range(0, 900)
            .mapToObj(k -> "x%d: {distribution: 'normal', mean: 'x%d', sd: 1}".formatted(k, k + 1))
            .collect(Collectors.joining(","));
    Model model =
        model(
            "priors: {flux: {mean: 'x0'}, %s, x900: {distribution: 'normal', mean: [1, 2], sd: 1}}"
                .formatted(chain));
    assertThat(model.variable("x0").size()).isEqualTo(2);
  }

  @Test
  void metropolisStepsFitEachContinuousVariable() {
    Job job =
        TestJobs.read(
            with(
                "priors: {k: {distribution: 'categorical', probabilities: [0.5, 0.5]}}, sampling: {method: 'metropolis', stepSize: {flux: 0.25}}"));
    assertThat(job.sampling().metropolisSteps()).containsOnlyKeys("flux");
    assertThat(job.sampling().metropolisSteps().get("flux")).containsExactly(0.25, 0.25);
  }
}
