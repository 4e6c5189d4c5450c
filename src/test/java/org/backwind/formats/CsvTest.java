package org.backwind.formats;

import static java.lang.Double.NaN;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvTest extends Samples {
  static final String CLEAN =
      """
      site,time,ch4
      007,2019-01-02 00:00,1900.5
      Mace Head,2019-01-13 18:30,
      TAC,2019-02-01 00:00,-2e-3
      """;

  static Stream<String> tables() {
    return Stream.of(
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(',', '\t'),
        CLEAN.replace(',', '|'),
        CLEAN.replace(',', ';').replace('.', ','),
        "sep=;\n" + CLEAN.replace(',', ';').replace("1900.5", "1.900,5"),
        CLEAN.replace("1900.5", "\"1,900.5\"").replace("-2e-3", "−2D-3"),
        CLEAN.replace(",", " ,\t"),
        CLEAN.replace("\n", ",\n,,,\n\n"),
        CLEAN.replaceAll("(?m)^", ","),
        CLEAN.replace(",\n", ",NA\n"),
        CLEAN.replace(",\n", ",#N/A\n"),
        "Methane, hourly\nExported:,2019-03-01,\n\n" + CLEAN,
        "Methane,,\n# it's \"raw\"\n" + CLEAN.replace("TAC", "# moved\nTAC") + "# end\n",
        "# " + CLEAN,
        "Station,Inlet,Height\nTAC,top,185\n\n" + CLEAN,
        CLEAN.replace("02-01 00:00", "01-31 24:00"),
        CLEAN.replace("site,time,ch4", "Site,TIME,CH4 (ppb)"),
        CLEAN.replace("ch4\n", "ch4\n,UTC,ppb\n"),
        CLEAN.replace("ch4\n", "ch4\n,,-\n"),
        "Where,When,What\n" + CLEAN,
        CLEAN.replace("TAC", "site,time,ch4\nTAC"),
        CLEAN.replaceAll("(2019)-(..)-(..)", "$3/$2/$1"),
        CLEAN.replaceAll("(2019)-(..)-(..)", "$2/$3/$1"),
        CLEAN.replaceAll("(2019)-(..)-(..)", "$3.$2.$1"),
        CLEAN.replaceAll("(2019)-(..)-(..) (..):(..)", "$1$2$3T$4$5Z"),
        CLEAN
            .replace("2019-01-02 00:00", "2-Jan-19")
            .replace("2019-01-13 18:30", "\"January 13, 2019 6:30 PM\"")
            .replace("2019-02-01 00:00", "2019/02/01T01:00:00.000+01:00"));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void readsATableHoweverItWasSaved(String table) {
    ArrayFile file = text(table);
    assertThat(file.array("site").texts()).containsExactly("007", "Mace Head", "TAC");
    assertThat(file.array("time").texts())
        .containsExactly("2019-01-02T00:00:00Z", "2019-01-13T18:30:00Z", "2019-02-01T00:00:00Z");
    assertThat(file.array("ch4").numbers()).isEqualTo(new double[] {1900.5, NaN, -0.002});
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1.5,2.0,3.0\n4.0,5.0,6.0",
        "1,5;2;3\n4;5;6\n",
        "  1.5e+00  2.0e+00  3\n  4  5   6\n",
        "Jacobian for May\n1.5,2,3,\n4,5,6,\n",
        "a,b,c\n1.5,2,3\n4,5,6\n",
        ",0,1,2\n0,1.5,2,3\n1,4,5,6\n",
        "0,1,2\n1.5,2.0,3.0\n4.0,5.0,6.0\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 2 3\n\"2\" 4 5 6\n",
        "site,2019,2020,2021\nMHD,1.5,2,3\nTAC,4,5,6\n",
        "time,1,2,3\n2019-01-01,1.5,2,3\n2019-01-02,4,5,6\n"
      })
  void readsAMatrixWithOrWithoutLabels(String table) {
    DataArray matrix = text(table).array(null);
    assertThat(matrix.shape()).containsExactly(2, 3);
    assertThat(matrix.numbers()).containsExactly(1.5, 2, 3, 4, 5, 6);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1.5\nnan\n\n3\n",
        "ch4\n1.5\n\"\"\n3\n",
        "ch4\n1,5\nNA\n3,0\n",
        ",ch4\n0,1.5\n1,\n2,3\n"
      })
  void readsOneColumnAsAVector(String table) {
    DataArray vector = text(table).array(null);
    assertThat(vector.shape()).containsExactly(3);
    assertThat(vector.numbers()).isEqualTo(new double[] {1.5, NaN, 3});
  }

  @Test
  void readsAVeryWideMatrix() {
    assertThat(text(("1.5,".repeat(19_999) + "2\n").repeat(2)).array(null).shape())
        .containsExactly(2, 20_000);
  }

  @Test
  void keepsLabelsUnitsAndBooleans() {
    DataArray matrix = text("site,north,south\nMHD,1,2\nNA,3,4\n").array(null);
    assertThat(Objects.requireNonNull(matrix.coordinate(0)).texts()).containsExactly("MHD", "NA");
    assertThat(Objects.requireNonNull(matrix.coordinate(1)).texts())
        .containsExactly("north", "south");
    assertThat(text("code,y\n1.2.10,1\n").array("code").texts()).containsExactly("1.2.10");
    ArrayFile file = open("use,ch4 [nmol mol-1],sd (dry)\nTRUE,1,2\nfalse,2,3\n".getBytes(UTF_16));
    assertThat(file.array("use").kind()).isEqualTo(DataArray.Kind.BOOLEAN);
    assertThat(file.array("use").numbers()).containsExactly(1, 0);
    assertThat(file.array("ch4").units()).isEqualTo("nmol mol-1");
    assertThat(file.array("sd (dry)").units()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "x,y/1,2/<0.1,3/4,5|Column 'x' of data holds '<0.1' on line 3",
        "x;y/1.234;2|'1.234' on line 2 may have a decimal mark or a thousands separator",
        "x;y/1.5;2/2,5;3|mixes decimal points",
        "x,y/1,2/3/4,5|Line 3 of data has 1 cells where the table has 2",
        "x,y/1,2/3,4,5/6,7|Line 3 of data has 3 cells",
        "1,2/1,2,3/4,5,6/7,8,9|Line 1 of data has 2 cells",
        "x,x/1,2|two columns named 'x'",
        "site,time,x/A,2019-01-01,1/B,2019-01-02,2/Total,,3|looks like a summary",
        "x,y|no rows of values",
        "t,x/01-02-2019,1|'01-02-2019' on line 2 may have the day or the month first",
        "t,x/13-02-2019,1/02-13-2019,1|month first in '02-13-2019' on line 3",
        "t,x/2019-02-30,1|'2019-02-30' on line 2, which is no date"
      })
  void namesWhatIsAmbiguousOrWrong(String lines, String message) {
    assertThatThrownBy(
            () -> {
              ArrayFile file = text(lines.replace('/', '\n'));
              file.array("x").numbers();
              file.array("t").texts();
            })
        .isInstanceOf(FormatException.class)
        .hasMessageContaining(message);
  }

  @Test
  void writesLabelsThatASpreadsheetWillNotRun() throws IOException {
    Map<String, DataArray> columns = new LinkedHashMap<>();
    columns.put("label", TextArray.vector("=1+1", "a,\"b\"", "@x"));
    columns.put("mean", NumberArray.vector(-1.5, NaN, 1e-12));
    var out = new ByteArrayOutputStream();
    CsvWriter.writeTable(columns, out);
    assertThat(out.toString(UTF_8).lines())
        .containsExactly("label,mean", "'=1+1,-1.5", "\"a,\"\"b\"\"\",", "'@x,1.0E-12");
  }

  @Test
  void readsTheMatrixThatItWrites() throws IOException {
    double[] values = {0.1 + 0.2, NaN, NaN, NaN, Double.NEGATIVE_INFINITY, 1e300};
    var out = new ByteArrayOutputStream();
    CsvWriter.write(new NumberArray(values, 3, 2), out);
    assertThat(open(out.toByteArray()).array(null).numbers()).isEqualTo(values);
  }
}
