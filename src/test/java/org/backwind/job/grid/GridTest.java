package org.backwind.job.grid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.LabelledArray;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.backwind.job.InvalidJobException;
import org.backwind.job.Job;
import org.backwind.job.JobReader;
import org.backwind.job.TestJobs;
import org.backwind.model.Derived;
import org.backwind.model.expression.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GridTest {
  /** With this area and 1000 g/mol, a flux of 1 in a cell is 1 kg/yr. */
  private static final String CELLS =
      "lat: [50, 51], lon: [0, 1, 2], molarMass: 1000, area: " + 1.0 / (365 * 86_400);

  private static final String COUNTRIES =
      "countries: {mask: [[0, 0, 1], [0, 1, null]], labels: ['GBR', 'IRL']}";
  private static final String FLUX = "priorFlux: [[1, 2, 3], [4, 5, 6]]";
  private static final String BASIS = "basis: [[0, 0, 0], [1, 1, 1]]";
  private static final Map<String, double[]> VALUES =
      Map.of(
          "x",
          new double[] {1, 10},
          "y",
          new double[] {100, 1000},
          "z",
          new double[] {1, 0, 0, 0, 0, 2});

  private static Job job(String grid, Map<String, DataArray> files) {
    return TestJobs.read(
        """
        {priors: {x: {distribution: 'normal', mean: 1, sd: 1, size: 2},
                  y: {distribution: 'normal', mean: 1, sd: 1, size: 2},
                  z: {distribution: 'normal', mean: 1, sd: 1, size: 6}},
         quantities: {both: 'sum(countries)'}, grid: {%s}}"""
            .formatted(grid),
        files);
  }

  private static Job withFields(String fields) {
    return job(CELLS + ", " + COUNTRIES + ", fields: {" + fields + "}", Map.of());
  }

  private static void assertTotal(Job job, int index, String labels, double... expected) {
    Derived total = job.model().totals().get(index);
    assertThat(String.join(" ", total.labels())).isEqualTo(labels);
    assertThat(total.units()).isEqualTo("kg/yr");
    assertThat(Expressions.evaluate(total.expression(), VALUES))
        .containsExactly(expected, within(1e-9));
  }

  @Test
  void cellsCoverTheSphere() {
    double[] lat = IntStream.rangeClosed(0, 18).mapToDouble(i -> 90 - 10 * i).toArray();
    double[] lon = {90, -180, -90, 0};
    assertThat(Arrays.stream(Cells.onSphere(lat, lon).area()).sum())
        .isCloseTo(4 * Math.PI * 6.371e6 * 6.371e6, withinPercentage(1e-10));
  }

  @Test
  void sumsFluxTimesElementOverEachCountry() {
    Job job = withFields("x: {" + FLUX + ", " + BASIS + "}");
    assertTotal(job, 0, "GBR IRL", 1 + 2 + 40, 3 + 50);
    assertThat(Expressions.evaluate(job.model().quantities().get(0).expression(), VALUES))
        .containsExactly(new double[] {96}, within(1e-9));
    assertTotal(JobReader.read(job.resolved(), TestJobs.source(Map.of())), 0, "GBR IRL", 43, 53);
    assertTotal(
        withFields("x: {" + FLUX + ", basis: [[1, 1, 1], [2, 2, 2]], firstIndex: 1}"),
        0,
        "GBR IRL",
        43,
        53);
    assertTotal(withFields("z: {" + FLUX + "}"), 0, "GBR IRL", 1, 0);
  }

  @Test
  void refusesAMassOfCarbonWithTheMolarMassOfTheGas() {
    Map<String, DataArray> files = Map.of("f", new NumberArray(new double[6], 2, 3));
    String fields = ", fields: {z: {priorFlux: {file: 'f', units: 'g C m-2 d-1'}}}";
    String grid = "lat: [50, 51], lon: [0, 1, 2], " + COUNTRIES + fields + ", molarMass: ";
    assertThatThrownBy(() -> job(grid + 44.01, files)).hasMessageContaining("a mass of C alone");
    assertTotal(job(grid + 12.01, files), 0, "GBR IRL", 0, 0);
  }

  @Test
  void addsSectorsAndAveragesPeriodsByTheirLength() {
    Job job =
        withFields(
            """
            x: {priorFlux: 1, basis: [[[0, 0, 0], [0, 0, 0]], [[1, 1, 1], [1, 1, 1]]], sector: 'waste',
                start: ['2019-01-01', '2019-01-02'], end: ['2019-01-02', '2019-01-05']},
            y: {%s, %s, sector: 'farms'}"""
                .formatted(FLUX, BASIS));
    double waste = (1 + 3 * 10) / 4.0;
    assertTotal(job, 0, "GBR IRL", 3 * waste + 4300, 2 * waste + 5300);
    assertTotal(
        job,
        1,
        "2019-01-01/GBR 2019-01-01/IRL 2019-01-02/GBR 2019-01-02/IRL",
        4303,
        5302,
        4330,
        5320);
    assertTotal(
        job, 2, "waste/GBR waste/IRL farms/GBR farms/IRL", 3 * waste, 2 * waste, 4300, 5300);
  }

  @Test
  void alignsMapsByTheirCoordinatesAndConvertsMass() {
    // Transposed, north first, one column wider, counted from 360°, and in grams.
    DataArray flux =
        new LabelledArray(
            new NumberArray(new double[] {9e9, 9e9, 4e3, 1e3, 5e3, 2e3, 6e3, 3e3}, 4, 2, 1),
            List.of("longitude", "latitude", "time"),
            Map.of(
                "longitude",
                NumberArray.vector(359, 0, 1.000001, 2),
                "latitude",
                NumberArray.vector(51, 50)),
            "g/m2/s");
    DataArray fractions =
        new LabelledArray(
            new NumberArray(new double[] {1, 0, 0.5, 0.5, 0, 1, 0, 0, 0, 0, 0, 1}, 2, 3, 2),
            List.of("lat", "lon", "country"),
            Map.of("country", TextArray.vector("GBR", "IRL")),
            null);
    for (String labels : List.of("", ", labels: ['IRL', 'GBR']")) {
      Job job =
          job(
              "%s, countries: {fractions: {file: 'shares'}%s}, fields: {x: {priorFlux: {file: 'flux'}, %s}}"
                  .formatted(CELLS, labels, BASIS),
              Map.of("flux", flux, "shares", fractions));
      assertTotal(job, 0, "GBR IRL", 1 + 1, 1 + 3 + 60);
      assertThat(Objects.requireNonNull(job.grid()).layers().get(0).priorFlux())
          .containsExactly(new double[] {1, 2, 3, 4, 5, 6}, within(1e-12));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "x: {priorFlux: 1, basis: [[1, 1, 1], [2, 2, 2]]}|x/basis|set firstIndex if it counts from 1",
        "x: {priorFlux: 1, basis: 0}|x/basis|does not span x: no cell has the index 1",
        "x: {priorFlux: 1, basis: [[0, 1, null], [0, 0, 0]]}|x/basis|is NaN at lat 50, lon 2",
        "x: {priorFlux: 1}|x/basis|2 elements for 6 cells",
        "z: {priorFlux: [[1, 2], [3, 4]]}|z/priorFlux|is 2 × 2, but must be a map of 2 latitudes × 3",
        "z: {priorFlux: 1, start: '2019-02-01', end: '2019-01-01'}|z/end|not after its start",
        "z: {priorFlux: 1, start: '2019-02-01'}|z/end|is required",
        "z: {priorFlux: 1, start: ['2019-01', '2019-02'], end: ['2019-03', '2019-03']}|z/start|count twice",
        "w: {priorFlux: 1}|w|unknown variable"
      })
  void pointsToTheFault(String fields, String pointer, String detail) {
    assertThatThrownBy(() -> withFields(fields))
        .isInstanceOfSatisfying(
            InvalidJobException.class,
            invalid ->
                assertThat(invalid.faults())
                    .singleElement()
                    .satisfies(
                        fault -> assertThat(fault.pointer()).isEqualTo("/grid/fields/" + pointer),
                        fault -> assertThat(fault.detail()).contains(detail)));
  }
}
