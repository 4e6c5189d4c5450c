package org.backwind.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.backwind.job.Faults.assertOnly;
import static org.backwind.job.Faults.with;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.LabelledArray;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.backwind.job.array.Matrices;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.SparseMatrix;
import org.backwind.model.Correlation;
import org.backwind.model.Model;
import org.backwind.model.expression.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LabelledArraysTest {
  private static final double[] H = {1, 2, 3, 4, 5, 6};
  private static final String FROM_FILE = "sensitivity: {flux: {file: 'H'}}";

  private final Map<String, DataArray> files = new HashMap<>();

  /** Each dimension is written "name=label,label", or "name:size" if it has no labels. */
  private void file(String name, String units, String dimensions, double... values) {
    List<String> names = new ArrayList<>();
    Map<String, DataArray> coordinates = new HashMap<>();
    IntStream.Builder shape = IntStream.builder();
    for (String dimension : dimensions.split(" ", -1)) {
      String[] parts = dimension.split("[=:]", 2);
      boolean labelled = dimension.contains("=");
      names.add(parts[0]);
      shape.add(labelled ? parts[1].split(",").length : Integer.parseInt(parts[1]));
      if (labelled) {
        coordinates.put(parts[0], TextArray.vector(parts[1].split(",")));
      }
    }
    files.put(
        name,
        new LabelledArray(
            new NumberArray(values, shape.build().toArray()), names, coordinates, units));
  }

  private Model model(String changes) {
    return TestJobs.read(with(changes), files).model();
  }

  private static MatrixSource matrix(Model model) {
    return model.observations().terms().get(0).sensitivity();
  }

  private static double[] sensitivity(Model model) {
    return Matrices.values(matrix(model));
  }

  private static double[] priorMean(Model model) {
    return Expressions.evaluate(model.variable("flux").prior().parameters().get(0), Map.of());
  }

  @Test
  void filesAreTransposedStackedAndSliced() {
    files.put("a", new NumberArray(new double[] {9, 9, 1, 3, 2, 4, 9, 9}, 4, 2));
    files.put("b", new NumberArray(new double[] {9, 5, 6, 9}, 4, 1));
    Model model =
        model("sensitivity: {flux: {files: ['a', 'b'], transpose: true, columns: [1, 3]}}");
    assertThat(sensitivity(model)).containsExactly(H);
    double[] middle = new double[4];
    matrix(model).read(1, 2, middle);
    assertThat(middle).containsExactly(3, 4, 5, 6);
    assertOnly(
        Faults.of(with("sensitivity: {flux: {files: ['a', 'b']}}"), files),
        "/sensitivity/flux/files/1",
        "has 1 column, sensitivity.flux.files[0] has 2");
    assertOnly(
        Faults.of(with("sensitivity: {flux: {file: 'a', columns: [1, 3]}}"), files),
        "/sensitivity/flux/columns",
        "the columns [0, 2)");
  }

  @Test
  void viewsOfASparseMatrixStaySparseAndKeepDistinctFingerprints() {
    int[] starts = {0, 2, 3, 4};
    var sparse =
        new SparseMatrix(
            3, 3, starts, new int[] {2, 0, 1, 2}, new double[] {2, 9, 3, 6}, "content");
    MatrixSource first =
        Matrices.scale(Matrices.pick(sparse, new int[] {2, 1, 0}, new int[] {1, 2}), 10);
    MatrixSource second =
        Matrices.scale(Matrices.pick(sparse, new int[] {2, 1, 0}, new int[] {2, 1}), 10);
    assertThat(first).isInstanceOf(SparseMatrix.class);
    assertThat(Matrices.values(first)).containsExactly(0, 60, 30, 0, 0, 20);
    assertThat(first.fingerprint()).isNotNull().isNotEqualTo(second.fingerprint());
  }

  @Test
  void namesOrientASquareMatrixWhateverTransposeSays() {
    file("y", null, "sample:2", 3, 7);
    file("H", null, "region=UK,IE sample:2", 1, 3, 2, 4);
    for (boolean transpose : List.of(true, false)) {
      Model model =
          model(
              "sensitivity: {flux: {file: 'H', transpose: %s}}, observations: {values: {file: 'y'}, site: null, time: null}"
                  .formatted(transpose));
      assertThat(sensitivity(model)).containsExactly(1, 2, 3, 4);
      assertThat(model.variable("flux").labels()).containsExactly("UK", "IE");
    }
  }

  @Test
  void eachFileOfAStackIsOrientedByItsDimensions() {
    file("a", null, "region:2 sample:2", 1, 3, 2, 4);
    file("b", null, "region:2 sample:1", 5, 6);
    assertThat(sensitivity(model("sensitivity: {flux: {files: ['a', 'b']}}"))).containsExactly(H);
  }

  @Test
  void arraysArePairedByLabel() {
    file("y", null, "obs=p,q,r", 3, 7, 11);
    file("H", null, "obs=r,p,q region=UK,IE", 5, 6, 1, 2, 3, 4);
    file("mean", null, "region=IE,UK", 0.5, 1.5);
    file("B", null, "region=IE,UK region2=UK,IE", 1, 9, 4, 1);
    file("w", null, "region=IE,UK country=A,B", 10, 20, 1, 2);
    Model model =
        model(
            FROM_FILE
                + """
                , observations: {values: {file: 'y'}}, priors: {flux: {mean: {file: 'mean'}, sd: null, covariance: {file: 'B'}}},
                totals: {T: {weights: {flux: {file: 'w'}}}}, data: {m: {file: 'mean'}}, quantities: {q: 'flux - m'}
                """);
    var flux = Map.of("flux", new double[] {1, 0});
    assertThat(sensitivity(model)).containsExactly(H);
    assertThat(priorMean(model)).containsExactly(1.5, 0.5);
    assertThat(Expressions.evaluate(model.variable("flux").prior().parameters().get(1), flux))
        .containsExactly(2, 3);
    assertThat(model.totals().get(0).labels()).containsExactly("A", "B");
    assertThat(Expressions.evaluate(model.totals().get(0).expression(), flux))
        .containsExactly(1, 2);
    assertThat(Expressions.evaluate(model.quantities().get(0).expression(), flux))
        .containsExactly(-0.5, -0.5);
  }

  @Test
  void theJobsOwnTimesAndLabelsSetTheOrder() {
    file(
        "H",
        null,
        "time=2019-01-01T06:00:00Z,2019-01-31T23:00:00Z,2019-02-01T00:00:00Z region=IE,UK",
        6,
        5,
        4,
        3,
        2,
        1);
    assertThat(sensitivity(model(FROM_FILE + ", priors: {flux: {labels: ['UK', 'IE']}}")))
        .containsExactly(H);
  }

  @Test
  void labelsThatCannotBePairedAreRefused() {
    file("H", null, "obs=p,q,p region=UK,IE", H);
    file("y", null, "obs=p,p,q", 3, 7, 11);
    file("mean", null, "region=UK,FR", 1, 1);
    assertOnly(
        Faults.of(with(FROM_FILE + ", observations: {values: {file: 'y'}}"), files),
        "/sensitivity/flux",
        "some repeat");
    assertOnly(
        Faults.of(with(FROM_FILE + ", priors: {flux: {mean: {file: 'mean'}}}"), files),
        "/priors/flux/mean",
        "the label 'FR'");
  }

  @Test
  void labelsThatShowPositionsToBeWrongAreRefused() {
    file("H", null, "time=2019-01-01T06:30,2019-01-31T23:30,2019-02-01T00:30 region:2", H);
    assertOnly(Faults.of(with(FROM_FILE), files), "/sensitivity/flux", "observations.time lacks");
    file("H", null, "time=2019-02-01T00:30,2019-01-31T23:30,2019-01-01T06:30 region=IE,UK", H);
    assertThat(sensitivity(model(FROM_FILE + ", priors: {flux: {labels: ['a', 'b']}}")))
        .containsExactly(H);
    assertOnly(
        Faults.of(with(FROM_FILE + ", priors: {flux: {labels: ['UK', 'FR']}}"), files),
        "/sensitivity/flux",
        "the label 'IE'");
  }

  @Test
  void timesThatContradictTheValuesOwnAreRefused() {
    file("y", null, "time=2019-01-01T06:00,2019-01-31T23:00,2019-02-01", 11, 7, 3);
    assertOnly(
        Faults.of(with("observations: {values: {file: 'y'}}"), files),
        "/observations/time",
        "in another order");
  }

  @Test
  void arithmeticOnDataInOtherUnitsIsRefused() {
    file("m", "Gg/yr", "region:2", 1000, 1000);
    String job = "data: {m: {file: 'm'}}, priors: {flux: {units: 'Tg/yr', mean: 'm', sd: '%s'}}";
    assertOnly(Faults.of(with(job.formatted("m / 2")), files), "/priors/flux/sd", "not converted");
    String half = ", quantities: {half: {expression: 'm / 2', units: 'Gg/yr'}}";
    var sd = model(job.formatted("half") + half).variable("flux").prior().parameters().get(1);
    assertThat(Expressions.evaluate(sd, Map.of())[0]).isCloseTo(0.5, within(1e-12));
  }

  @Test
  void aMapInDataIsUsedElementByElement() {
    file("H", null, "obs:3 lat=50,51 lon=0,1", 1, 1, 1, 0, 2, 2, 2, 1, 3, 3, 3, 2);
    file("m", "Gg/yr", "lon=0,1 lat=50,51", 2, 6, 4, 8);
    String job = FROM_FILE + ", data: {m: {file: 'm'}}, priors: {flux: {mean: '0.5 * m'%s}}";
    assertThat(priorMean(model(job.formatted("")))).containsExactly(1, 2, 3, 4);
    assertOnly(
        Faults.of(with(job.formatted(", units: 'Tg/yr'")), files),
        "/priors/flux/mean",
        "not converted");
  }

  @Test
  void namesInDifferentUnitsAreNeitherAddedNorCompared() {
    file("m", "Gg/yr", "region:2", 1000, 1000);
    String job = "data: {m: {file: 'm'}}, priors: {flux: {units: 'Tg/yr'}}, ";
    for (String text : List.of("flux - m", "flux[0] > m[0]", "max(flux[0:1], m)")) {
      String quantity = "quantities: {q: '" + text + "'}";
      assertOnly(Faults.of(with(job + quantity), files), "/quantities/q", "values in Gg/yr");
    }
    for (String text : List.of("flux < m", "m ~ normal(flux, 1)")) {
      String condition = "conditions: ['" + text + "']";
      assertOnly(Faults.of(with(job + condition), files), "/conditions/0", "values in Gg/yr");
    }
  }

  @Test
  void anElementAndAnInterventionAreConverted() {
    file("m", "Gg/yr", "region:2", 1000, 3000);
    String fields =
        "priors: {flux: {units: 'Tg/yr'}},"
            + " quantities: {q: {expression: 'flux[1]', units: 'Gg/yr'}}";
    Job job = TestJobs.read(with(fields), files);
    var flux = Map.of("flux", new double[] {1, 2});
    assertThat(Expressions.evaluate(job.model().quantities().get(0).expression(), flux))
        .containsExactly(new double[] {2000}, within(1e-9));
    var document = TestJobs.json("{intervene: {flux: {file: 'm'}}}");
    var query = QueryReader.read(document, job, TestJobs.source(files), JobLimits.DEFAULT);
    assertThat(Expressions.evaluate(query.interventions().get(0).value(), flux))
        .containsExactly(new double[] {1, 3}, within(1e-12));
  }

  @Test
  void aQuantityFollowsItsOwnLabelsAndUnits() {
    Model model =
        model(
            """
            priors: {flux: {labels: ['UK', 'IE'], units: 'Tg/yr'}},
            quantities: {q: {expression: 'flux', labels: ['IE', 'UK'], units: 'Gg/yr'}}
            """);
    var flux = Map.of("flux", new double[] {1, 2});
    assertThat(Expressions.evaluate(model.quantities().get(0).expression(), flux))
        .containsExactly(new double[] {2000, 1000}, within(1e-9));
  }

  @Test
  void aCovarianceWithOnlyAHeaderHasItsRowsInThatOrder() {
    file("B", null, "row:2 column=IE,UK", 9, 1, 1, 4);
    Model model =
        model("priors: {flux: {labels: ['UK', 'IE'], sd: null, covariance: {file: 'B'}}}");
    assertThat(Expressions.evaluate(model.variable("flux").prior().parameters().get(1), Map.of()))
        .containsExactly(2, 3);
  }

  @Test
  void aMapIsAlignedOnEachOfItsDimensions() {
    file(
        "H",
        null,
        "lat=50.1,51.1 lon=0,1,2 obs:3",
        DoubleStream.generate(() -> 1).limit(18).toArray());
    file("mean", null, "lon=0,1,2 lat=51.099998474121094,50.099998474121094", 4, 1, 5, 2, 6, 3);
    file("y", null, "obs:3", 21, 21, 21);
    Model model =
        model(
            FROM_FILE
                + ", observations: {values: {file: 'y'}}, priors: {flux: {mean: {file: 'mean'}}}");
    assertThat(priorMean(model)).containsExactly(H);
    assertThat(model.variable("flux").labels()).startsWith("50.1/0", "50.1/1");
  }

  @ParameterizedTest
  @CsvSource({"2", "3"})
  void factorsMustFollowTheDimensions(int cells) {
    file(
        "H",
        null,
        "obs:3 month=2019-02-01,2019-01-01 cell:" + cells,
        DoubleStream.generate(() -> 1).limit(6L * cells).toArray());
    String time = "{kernel: 'exponential', length: 'P30D', time: ['2019-01-01', '2019-02-01']}";
    String space =
        "{kernel: 'exponential', length: 50, lat: 0, lon: "
            + Arrays.toString(IntStream.range(0, cells).toArray())
            + "}";
    String job = FROM_FILE + ", priors: {flux: {correlation: [%s, %s]}}";
    assertThat(model(job.formatted(time, space)).variable("flux").prior().correlation().factors())
        .extracting(Correlation.Factor::size)
        .containsExactly(2, cells);
    assertOnly(
        Faults.of(with(job.formatted(space, time)), files),
        "/priors/flux/correlation/0",
        "laid out as month (2) × cell");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ppm           |        | ppb         | 1e3
          mol/mol       |        | nmol mol-1  | 1e9
          1e-12         |        | ppb         | 1e-3
          µmol mol⁻¹    |        | PPB         | 1e3
          1             | ppm    | ppb         | 1e3
          1             |        | ppb         | 1
          ppm/(g/s)     |        | ppb         | 1e3
          1e-12 mol/mol/(g/s) | | ppb         | 1e-3
          m2 s mol-1    | mol/m2/s | ppb       | 1e9
          ppb s g-1     | kg/h   | ppb         | 0.2777777777777778
          ppb           | Tg/yr  | ppb         | 1
          Gg CH4 yr-1   |        | Tg/yr       | 1e-3
          (mol/mol)/(mol m**-2 s**-1) | nmol/m2/s | ppb | 1
          """)
  void aSensitivityIsConverted(String own, String variable, String values, double factor) {
    file("H", own, "obs:3 region:2", H);
    String units = variable == null ? "null" : "'" + variable + "'";
    Model model =
        model(
            FROM_FILE
                + ", observations: {units: '%s', allowMismatch: true}, priors: {flux: {units: %s}}"
                    .formatted(values, units));
    assertThat(sensitivity(model)[0] / factor).isCloseTo(1, within(1e-14));
  }

  @Test
  void unitsAreConvertedOrRefusedOrOverruled() {
    file("y", "ppb", "obs:3", 3, 7, 11);
    file("sd", "ppt", "obs:3", 500, 500, 500);
    file("mass", "ug m-3", "obs:3", 1, 1, 1);
    Model model = model("observations: {values: {file: 'y'}, sd: {file: 'sd'}}");
    assertThat(model.observations().labels().units()).isEqualTo("ppb");
    assertThat(model.observations().errors().sd()[0]).isCloseTo(0.5, within(1e-15));
    assertOnly(
        Faults.of(with("observations: {values: {file: 'y'}, sd: {file: 'mass'}}"), files),
        "/observations/sd",
        "'ug m-3', which cannot be converted to 'ppb'");
    assertThat(
            model("observations: {values: {file: 'y'}, sd: {file: 'mass', units: 'ppb'}}")
                .observations()
                .errors()
                .sd())
        .containsOnly(1);
    file("w", "Tg C/yr", "region:2", 1, 1);
    assertOnly(
        Faults.of(with("totals: {T: {weights: {flux: {file: 'w'}}, units: 'Tg CO2/yr'}}"), files),
        "/totals/T/weights/flux",
        "'Tg C/yr'");
  }
}
