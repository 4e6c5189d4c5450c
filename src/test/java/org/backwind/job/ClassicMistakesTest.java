package org.backwind.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.backwind.job.Faults.assertOnly;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.backwind.arrays.NumberArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClassicMistakesTest {
  private static final int ROWS = 60;
  private static final int REGIONS = 20;
  private static final String LOGNORMAL = "{distribution: 'lognormal', mean: 1, sd: 1}";

  private final Random random = new Random(1);
  private final double[] flux =
      random
          .doubles(ROWS, 0.1, 6)
          .flatMap(weather -> random.doubles(REGIONS, 0, weather))
          .toArray();
  private final double[] boundary = random.doubles(ROWS, 1890, 1910).toArray();
  private final double[] values =
      IntStream.range(0, ROWS)
          .mapToDouble(
              i ->
                  boundary[i]
                      + Arrays.stream(flux, i * REGIONS, (i + 1) * REGIONS).sum()
                      + 3 * random.nextGaussian())
          .toArray();

  private static String job(String prior, String more) {
    return """
        {sensitivity: {flux: {file: 'flux'}, boundary: {file: 'boundary'}},
         observations: {values: {file: 'y'}, sd: 3%s},
         priors: {flux: %s, boundary: {distribution: 'normal', mean: 1, sd: 0.02},
                  sigma: {distribution: 'uniform', lower: 0.05, upper: 1}},
         modelError: {sd: 'sigma', scale: 'modelled', of: ['flux']}}
        """
        .formatted(more, prior);
  }

  private Map<String, NumberArray> files(double onFlux, double onBoundary, double onValues) {
    return Map.of(
        "flux",
        times(flux, onFlux),
        "boundary",
        times(boundary, onBoundary),
        "y",
        times(values, onValues));
  }

  private static NumberArray times(double[] values, double factor) {
    return new NumberArray(
        Arrays.stream(values).map(v -> v * factor).toArray(), ROWS, values.length / ROWS);
  }

  @Test
  void aSteadyBackgroundWhoseLastDigitsFollowTheWeatherIsAccepted() {
    for (int i = 0; i < ROWS; i++) {
      double signal = Arrays.stream(flux, i * REGIONS, (i + 1) * REGIONS).sum();
      boundary[i] = 1900 + 1e-9 * signal;
      values[i] = 1900 + 1.5 * signal + 3 * random.nextGaussian();
    }
    assertThat(TestJobs.read(job(LOGNORMAL, ""), files(1, 1, 1)).model().variables()).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1e-12, 1, /sensitivity/boundary, multiplied by 1e12",
    "1, 1e-3, 1, /sensitivity/boundary, multiplied by 1000",
    "1, 1e3, 1, /sensitivity/boundary, multiplied by 0.001",
    "1e-9, 1, 1, /sensitivity/flux, times as strongly",
    "1e-3, 1, 1, /sensitivity/flux, times as strongly",
    "1e3, 1, 1, /sensitivity/flux, multiplied by 0.001",
    "1e9, 1, 1, /sensitivity/flux, multiplied by 1e-9",
    "1, 1, 1e3, /observations/values, values are multiplied by 0.001",
    "1, 1, 1e-9, /observations/values, values are multiplied by 1e9",
    "1, 0, 1, /observations/values, a background may be missing"
  })
  void theArrayInOtherUnitsIsNamed(
      double onFlux, double onBoundary, double onValues, String pointer, String cause) {
    var files = files(onFlux, onBoundary, onValues);
    assertOnly(Faults.of(job(LOGNORMAL, ""), files), pointer, cause);
    assertThat(TestJobs.read(job(LOGNORMAL, ", allowMismatch: true"), files).model().variables())
        .hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{distribution: 'normal', mean: 1, sd: 2}",
        "{distribution: 'normal', mean: 1, sd: 1, lower: 0}",
        "{distribution: 'normal', mean: 1, sd: 0.5, correlation: [{identity: 20}]}",
        "{distribution: 'exponential', mean: 1}"
      })
  void aBackgroundHidesNoFactorOfAThousand(String prior) {
    assertOnly(Faults.of(job(prior, ""), files(1e3, 1, 1)), "/sensitivity/flux", "other units");
    assertOnly(Faults.of(job(prior, ""), files(1e-3, 1, 1)), "/sensitivity/flux", "other units");
    for (double inventory : new double[] {0.05, 10}) {
      assertThat(TestJobs.read(job(prior, ""), files(inventory, 1, 1)).model().variables())
          .hasSize(3);
    }
  }

  @Test
  void aMinorSourceMayShareItsPatternWithAMajorOne() {
    String job =
        """
        {sensitivity: {flux: {file: 'flux'}, minor: {file: 'minor'}, boundary: {file: 'boundary'}},
         observations: {values: {file: 'y'}, sd: 3},
         priors: {flux: {distribution: 'lognormal', mean: 0.3, sd: 0.3}, minor: %s,
                  boundary: {distribution: 'normal', mean: 1, sd: 0.02}}}""";
    var files = new HashMap<>(files(1, 1, 1));
    files.put("minor", times(flux, 1e-4));
    assertThat(TestJobs.read(job.formatted(LOGNORMAL), files).model().variables()).hasSize(3);
  }

  @Test
  void aHeavyTailDoesNotHideAVanishedBoundary() {
    assertOnly(
        Faults.of(job("{distribution: 'lognormal', mean: 1, sd: 8}", ""), files(1, 1e-12, 1)),
        "/sensitivity/boundary",
        "1e12");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        LOGNORMAL,
        "{distribution: 'flat'}",
        "{distribution: 'normal', mean: 0, sd: 1e9}",
        "{distribution: 'normal', mean: 20, sd: 0.01}",
        "{distribution: 'normal', mean: 1e-9, sd: 1}",
        "{distribution: 'normal', mean: 0, sd: 1e9, lower: 0}",
        "{distribution: 'uniform', lower: 0, upper: 1e12}",
        "{distribution: 'exponential', mean: 1e9}",
        "{distribution: 'lognormal', logMean: 8, logSd: 5}"
      })
  void vagueAndWrongPriorsAreNotMistakesInUnits(String prior) {
    assertThat(TestJobs.read(job(prior, ""), files(1, 1, 1)).model().variables()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(doubles = {-999, -999.99f, -9999, -99.99, 99999, 9.969209968386869e36, -1e34})
  void aCodeForAMissingValueIsRefusedUnlessMeantOrUnused(double code) {
    values[7] = code;
    assertOnly(Faults.of(job(LOGNORMAL, ""), files(1, 1, 1)), "/observations/values", "at row 7");
    String use = ", use: [" + "1,".repeat(7) + "0" + ",1".repeat(ROWS - 8) + "]";
    for (String waiver : new String[] {", allowSentinels: true", use}) {
      assertThat(
              TestJobs.read(job(LOGNORMAL, waiver), files(1, 1, 1))
                  .model()
                  .observations()
                  .values()[7])
          .isEqualTo(code);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          sensitivity: {flux: [[1, 2], [3, -999], [5, 6]]} | /sensitivity/flux | -999 at row 1, column 1
          sensitivity: {flux: [[1, 2], [3, 4], [1e20, 6]]} | /sensitivity/flux | at row 2, column 0
          totals: {T: {weights: {flux: [1, -9999]}}} | /totals/T/weights/flux | at element 1
          grid: {lat: [1, 2], lon: [1, 2], fields: {flux: {basis: [[0, 0], [1, 1]], priorFlux: [[1, 1], [-9999, 1]]}}} | /grid/fields/flux/priorFlux | missing value
          """)
  void aCodeInAMatrixOrAMapIsRefusedUnlessMeant(String change, String pointer, String detail) {
    assertOnly(Faults.of(Faults.with(change)), pointer, detail);
    String meant = Faults.with(change + ", observations: {allowSentinels: true}");
    assertThat(TestJobs.read(meant).model().variables()).hasSize(1);
  }

  @Test
  void ninesAmongCoefficientsOfTheirOwnSizeAreCoefficients() {
    String job = Faults.with("totals: {T: {weights: {flux: [-700, -999]}}}");
    assertThat(TestJobs.read(job).model().totals()).hasSize(1);
  }

  @Test
  void ninesAmongValuesOfTheirOwnSizeAreMeasurements() {
    String job = Faults.with("observations: {values: [-999, -1500, 999], sd: 1000}");
    assertThat(TestJobs.read(job).model().observations().fittedRows()).hasSize(3);
  }
}
