package org.backwind.inference.analytic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.backwind.inference.analytic.GaussianPosteriorTest.solve;
import static org.backwind.linalg.Dense.assertClose;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.backwind.inference.Monitor;
import org.backwind.model.Derived;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.gaussian.Gaussianity;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Extreme scales, singular priors, and jobs that have no answer. */
class HardCasesTest {
  private static final String NORMAL = "{distribution: 'normal', mean: 0, sd: 1}";

  private static Model model(String json) {
    return new RandomJob(1, 6).model(json.replace("#", NORMAL));
  }

  private static Moments moments(GaussianPosterior posterior, String name) {
    Model model = posterior.model();
    return posterior.posterior(
        model.quantities().stream()
            .filter(q -> q.name().equals(name))
            .map(Derived::expression)
            .findAny()
            .orElseGet(() -> model.variable(name).reference()));
  }

  private static void assertMoments(
      GaussianPosterior posterior, String name, double mean, double sd) {
    assertThat(Math.abs(moments(posterior, name).mean()[0] - mean))
        .isLessThanOrEqualTo(1e-7 * sd + 1e-15 * Math.abs(mean));
    assertThat(moments(posterior, name).sd()[0]).isCloseTo(sd, withinPercentage(1e-5));
  }

  @ParameterizedTest
  @EnumSource(Solver.Space.class)
  void keepsItsDigitsUnderVaguePriors(Solver.Space space) {
    Model model =
        model(
            """
            {sensitivity: {x: [[1, 0, 0, 0], [0, 1, 1, 0]]}, observations: {values: [3, 5], sd: 0.5},
             priors: {x: {distribution: 'normal', mean: 0, sd: 1e7}}, quantities: {seen: 'x[1] + x[2]', unseen: 'x[3]'}}""");
    GaussianPosterior posterior = solve(model, space);
    assertMoments(posterior, "x", 3, 0.5);
    assertMoments(posterior, "seen", 5, 0.5);
    assertMoments(posterior, "unseen", 0, 1e7);
  }

  @Test
  void aVagueBackgroundBesideManyUnknownsActsAsAFlatOne() {
    RandomJob job = new RandomJob(1, 20);
    job.matrix("wide", 20, Solver.MOST_RESCUED + 1);
    String json =
        """
        {sensitivity: {flux: @wide, boundary: @Hb}, observations: {values: @y, sd: @sd},
         priors: {flux: {distribution: 'normal', mean: 0, sd: 0.01}, boundary: {distribution: %s}}}""";
    GaussianPosterior vague =
        AnalyticEngine.solve(job.model(json.formatted("'normal', mean: 0, sd: 1e9")), Monitor.NONE);
    GaussianPosterior flat =
        AnalyticEngine.solve(job.model(json.formatted("'flat'")), Monitor.NONE);
    for (String name : List.of("flux", "boundary")) {
      assertClose(moments(vague, name).mean(), moments(flat, name).mean(), 1e-10);
      assertClose(moments(vague, name).sd(), moments(flat, name).sd(), 1e-10);
    }
  }

  @Test
  void fitsAPolynomialWhoseNormalEquationsAreSingularInDoublePrecision() {
    int degree = 11;
    RandomJob job = new RandomJob(1, 21);
    double[] powers = job.matrix("powers", 21, degree + 1).numbers();
    Arrays.setAll(powers, k -> Math.pow(Math.floorDiv(k, degree + 1), k % (degree + 1)));
    Arrays.setAll(
        job.values("y"),
        i -> Arrays.stream(powers, i * (degree + 1), (i + 1) * (degree + 1)).sum());
    Model model =
        job.model(
            "{sensitivity: {b: @powers}, observations: {values: @y, sd: 0.7}, priors: {b: {distribution: 'flat'}}}");
    assertThat(Arrays.stream(moments(AnalyticEngine.solve(model, Monitor.NONE), "b").mean()))
        .allMatch(b -> Math.abs(b - 1) < 1e-9);
  }

  @ParameterizedTest
  @EnumSource(Solver.Space.class)
  void dependsOnNeitherUnitsNorTheOrderOfRowsAndVariables(Solver.Space space) {
    String json =
        """
        {sensitivity: {flux: @H, boundary: @Hb}, priors: {%s, %s},
         observations: {values: @y, sd: @sd, site: 'A', time: %s}, modelError: {sd: @offset, timescale: 'PT3H'}}""";
    String flux =
        "flux: {distribution: 'normal', mean: 1, sd: @fluxSd, " + RandomJob.kronecker("200") + "}";
    String boundary = "boundary: {distribution: 'flat'}";
    List<String> times =
        new ArrayList<>(
            IntStream.range(0, 10)
                .mapToObj(i -> "'2020-01-01T0%d:00:00'".formatted(i * 7 % 9))
                .toList());
    RandomJob job = new RandomJob(1, 10);
    GaussianPosterior plain =
        solve(
            job.model(
                json.replace("'A'", Collections.nCopies(10, "'A'").toString())
                    .formatted(flux, boundary, times)),
            space);

    RandomJob other = new RandomJob(1, 10);
    for (String name : List.of("H", "Hb", "y", "sd", "offset")) {
      int width = job.values(name).length / 10;
      Arrays.setAll(
          other.values(name), k -> 1e-12 * job.values(name)[(9 - k / width) * width + k % width]);
    }
    Collections.reverse(times);
    GaussianPosterior changed =
        solve(
            other.model(
                json.replace("'A'", Collections.nCopies(10, "'A'").toString())
                    .formatted(boundary, flux, times)),
            space);
    assertClose(moments(changed, "flux").mean(), moments(plain, "flux").mean(), 1e-11);
    assertClose(moments(changed, "flux").sd(), moments(plain, "flux").sd(), 1e-11);
  }

  @ParameterizedTest
  @EnumSource(Solver.Space.class)
  void aDesignHasTheSdsOfAnyValuesAndMissingValuesGiveThePrior(Solver.Space space) {
    String json =
        "{sensitivity: {flux: @H}, observations: {%s sd: @sd}, priors: {flux: {distribution: 'normal', mean: 2, sd: 3}}}";
    GaussianPosterior design = solve(model(json.formatted("")), space);
    GaussianPosterior measured = solve(model(json.formatted("values: [1, 2, 3, 4, 5, 6],")), space);
    assertClose(moments(design, "flux").sd(), moments(measured, "flux").sd(), 1e-13);
    assertThat(moments(design, "flux").mean()).containsOnly(Double.NaN);
    assertThat(new double[] {design.misfit(), design.priorCost(), design.logEvidence()})
        .containsOnly(Double.NaN);
    GaussianPosterior empty =
        solve(model(json.formatted("values: [null, null, null, null, null, null],")), space);
    assertMoments(empty, "flux", 2, 3);
    assertThat(empty.dofs()).isZero();
  }

  @ParameterizedTest
  @EnumSource(Solver.Space.class)
  void namesWhatNothingDetermines(Solver.Space space) {
    Model model =
        model(
            """
            {sensitivity: {a: [[1, 0.1, 0], [2, 0.7, 0], [3, 0.2, 0]], b: [[3e-9], [6e-9], [9e-9]], c: [[1], [0], [0]]},
             observations: {values: [1, 2, 4], sd: 1},
             priors: {c: #, a: {distribution: 'flat', labels: ['p', 'q', 'r']}, b: {distribution: 'flat'}}}""");
    assertThatThrownBy(() -> solve(model, space))
        .isInstanceOfSatisfying(
            ModelException.class, e -> assertThat(e.pointer()).isEqualTo("/priors/a"))
        .hasMessageContaining("determines a[p], a[r], b:");
  }

  @ParameterizedTest
  @EnumSource(Solver.Space.class)
  void conditionsMayRepeatAndMayBeAllThatDeterminesAFlatVariable(Solver.Space space) {
    Model model =
        model(
            """
            {priors: {x: {distribution: 'normal', mean: 0, sd: 1e9}, y: #, z: #, f: {distribution: 'flat'}, g: {distribution: 'flat'}},
             quantities: {sum: 'x + y + z'},
             conditions: ['x + y + z == 0.3', 'x == 0.1', '3 * (y + z) == 0.6', 'g == f', '1e12 * f == y', '2 * g == 2 * f']}""");
    GaussianPosterior posterior = solve(model, space);
    assertMoments(posterior, "x", 0.1, 0);
    assertMoments(posterior, "sum", 0.3, 0);
    assertMoments(posterior, "y", 0.1, Math.sqrt(0.5));
    assertMoments(posterior, "g", 1e-13, 1e-12 * Math.sqrt(0.5));
  }

  @ParameterizedTest
  @EnumSource(Solver.Space.class)
  void aSingularCorrelationTiesItsElementsTogether(Solver.Space space) {
    Model model =
        model(
            """
            {priors: {x: {distribution: 'normal', mean: 0, sd: [1, 2], correlation: [{matrix: [[1, 1], [1, 1]]}]}, y: #},
             conditions: ['x[1] == 2 * x[0]', 'x[1] + y == 5']}""");
    assertMoments(solve(model, space), "x", 2, Math.sqrt(0.2));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'y == 1', 'x[0] == 0', 'x[0] + y == 2' | /conditions/2 contradicts /conditions/0, /conditions/1: given the latter, its two sides differ by 1.0
          'x[0] == 1', 'x[1] == 3'               | /conditions/1 contradicts /conditions/0
          'y - y == 2'                           | /conditions/0 cannot hold
          """)
  void namesContradictions(String conditions, String message) {
    Model model =
        model(
            "{priors: {x: {distribution: 'normal', mean: 0, sd: 1, correlation: [{matrix: [[1, 1], [1, 1]]}]}, y: #}, conditions: [%s]}"
                .formatted(conditions));
    assertThatThrownBy(
            () -> {
              AnalyticEngine.check(model);
              AnalyticEngine.solve(model, Monitor.NONE);
            })
        .isInstanceOf(ModelException.class)
        .hasMessageContaining(message);
  }

  @Test
  void anObservedScaleAndLognormalDataCanBeGaussian() {
    Model model =
        model(
            """
            {sensitivity: {x: [[1]]}, observations: {values: [14], offset: 10}, priors: {x: #, y: #},
             modelError: {sd: 0.25, scale: 'observed', of: ['x']}, conditions: ['3 ~ lognormal(logMean=y, logSd=1)']}""");
    GaussianPosterior posterior = solve(model, Solver.Space.STATE);
    assertMoments(posterior, "x", 2, Math.sqrt(0.5));
    assertMoments(posterior, "y", Math.log(3) / 2, Math.sqrt(0.5));
    assertClose(posterior.errorSd(), new double[] {0.5}, 1e-14);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {distribution: 'lognormal', mean: 1, sd: 1}}               | the prior of x is lognormal, not normal or flat
          {distribution: 'normal', mean: 1, sd: 1, lower: 0}}        | the prior of x has a bound
          {distribution: 'normal', mean: 1, sd: 'exp(y)'}}           | the prior sd of x is inferred: it depends on y
          {distribution: 'normal', mean: 'y * y', sd: 1}}            | the prior mean of x is not linear in y
          #}, modelError: {sd: 1, scale: 'modelled', of: ['x']}      | modelError.scale makes the size of the errors depend on the variables
          #}, conditions: ['x * y == 1']                             | the condition at /conditions/0 is not linear in x, y
          #}, conditions: ['x > 1']                                  | the condition at /conditions/0 is an inequality
          """)
  void saysWhyAJobIsNotGaussian(String rest, String reason) {
    Model model =
        model(
            "{sensitivity: {x: [[1]]}, observations: {values: [1], sd: 1}, priors: {y: #, x: "
                + rest
                + "}");
    assertThat(Gaussianity.obstacle(model)).isEqualTo(reason);
  }
}
