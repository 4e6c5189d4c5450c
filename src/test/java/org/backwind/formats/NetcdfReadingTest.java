package org.backwind.formats;

import static java.lang.Double.NaN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.Objects;
import org.backwind.arrays.DataArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NetcdfReadingTest extends Samples {
  @ParameterizedTest
  @ValueSource(strings = {"cdf1.nc", "cdf2.nc", "cdf5.nc", "netcdf4.nc"})
  void appliesTheConventionsInEveryFormat(String name) {
    ArrayFile file = sample(name);
    DataArray sensitivity = file.array("H");
    assertThat(sensitivity.numbers()).containsExactly(1, 2, 3, 4, 5, 6);
    assertThat(sensitivity.dimensions()).containsExactly("time", "region");
    assertThat(sensitivity.units()).isEqualTo("ppb");
    assertThat(labels(sensitivity, 0))
        .containsExactly("2019-01-01T00:00:00Z", "2019-01-01T01:30:00Z", "2019-01-02T00:00:00Z");
    assertThat(labels(sensitivity, 1)).containsExactly("north", "south");
    assertThat(file.array("edges").texts()).endsWith("2019-01-02T01:00:00Z");
    assertThat(file.array("ch4").numbers()).isEqualTo(new double[] {1905, NaN, 1915});
    assertThat(file.array("sd").numbers()).isEqualTo(new double[] {1, NaN, NaN});
    assertThat(file.array("count").numbers()).isEqualTo(new double[] {1, 254, NaN});
    assertThat(file.array("use").texts()).containsExactly("true", "false", "true");
    assertThat(file.array("julian").texts()).containsExactly("1948-01-01T00:00:00Z", "");
    assertThat(file.array("noleap").texts())
        .containsExactly("2020-03-01T00:00:00Z", "2021-01-01T00:00:00Z");

    byte[] bytes = bytesOf(name);
    assertThatThrownBy(() -> open(Arrays.copyOf(bytes, bytes.length - 8)))
        .hasMessageContaining("cut short");
  }

  @Test
  void findsLabelsAcrossGroupsAndLeavesUnwrittenValuesMissing() {
    ArrayFile file = sample("groups.nc");
    assertThat(file.names()).containsExactly("run/H", "run/name", "run/unwritten", "site");
    DataArray sensitivity = file.array("run/H");
    assertThat(sensitivity.numbers()).isEqualTo(new double[] {1, 2, 3, 4, 5, 6, NaN, NaN, NaN});
    assertThat(labels(sensitivity, 0)).containsExactly("MHD", "Zürich", "");
    assertThat(labels(sensitivity, 1)).containsExactly("a", "b", "c");
    assertThat(file.array("run/unwritten").numbers()).isEqualTo(new double[] {NaN, NaN, NaN});
  }

  @Test
  void assemblesChunksWhateverTheMemoryAllows() {
    for (long heap : new long[] {500, 1 << 20}) {
      // The lesser limit holds four rows, so that slabs cut through the chunks of three.
      var limits = new FormatLimits(1 << 20, heap);
      assertThat(whole(open(bytesOf("chunks.h5"), limits).array("cube").matrix()))
          .isEqualTo(count(105));
    }
    assertThat(sample("chunks.h5").array("flags").texts()).containsExactly("true", "false");
    assertThat(sample("old.h5").array(null).numbers()).isEqualTo(count(24));
  }

  @ParameterizedTest
  @CsvSource({
    "link.h5, link to another file",
    "external.h5, external or virtual storage",
    "virtual.h5, external or virtual storage",
    "huge.h5, '8,000,000,000,000 bytes uncompressed'",
    "bomb.h5, does not match its size"
  })
  void readsNoOtherFileAndInflatesNoMoreThanDeclared(String name, String message) {
    assertThatThrownBy(() -> sample(name).array(null).numbers())
        .isInstanceOf(FormatException.class)
        .hasMessageContaining(message);
  }

  private static String[] labels(DataArray array, int axis) {
    return Objects.requireNonNull(array.coordinate(axis)).texts();
  }
}
