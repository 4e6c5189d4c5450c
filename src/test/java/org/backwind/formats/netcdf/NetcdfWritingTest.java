package org.backwind.formats.netcdf;

import static org.assertj.core.api.Assertions.assertThat;

import io.jhdf.HdfFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Objects;
import java.util.stream.IntStream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.backwind.formats.ArrayFile;
import org.backwind.formats.Samples;
import org.junit.jupiter.api.Test;

/** jHDF reads the files here; the Python client's tests open them with the netCDF library. */
class NetcdfWritingTest extends Samples {
  @Test
  void tiesVariablesToTheirDimensionsEvenOfEqualLength() throws IOException {
    Group root = Group.root();
    String job = "{\"name\": \"" + "é".repeat(70_000) + "\"}";
    root.with("job", job).with("seed", 7).with("title", "plain");
    Variable site = root.coordinate("site", Type.STRING, TextArray.vector("Zürich", ""));
    Variable side = root.dimension("side", 2);
    double[] values = {1e-300, Double.NaN, -3, 4};
    root.variable("a/b", Type.DOUBLE, NumberArray.vector(values), side, site)
        .described("both", "ppb");
    root.variable("a/b", Type.BOOLEAN, NumberArray.vector(1, 0), site);
    root.variable("one", Type.FLOAT, NumberArray.vector(0.5));
    Group inner = root.group("inner");
    String[] many = IntStream.range(0, 20_000).mapToObj(i -> "label " + i).toArray(String[]::new);
    double[] counts = IntStream.range(0, many.length).map(i -> -i).asDoubleStream().toArray();
    inner.variable(
        "n",
        Type.INT,
        NumberArray.vector(counts),
        inner.coordinate("label", Type.STRING, TextArray.vector(many)));
    var out = new ByteArrayOutputStream();
    root.writeTo(out);

    ArrayFile file = open(out.toByteArray());
    assertThat(file.names())
        .containsExactly("a_b", "a_b_2", "inner/label", "inner/n", "one", "site");
    DataArray matrix = file.array("a_b");
    assertThat(matrix.dimensions()).containsExactly("side", "site");
    assertThat(matrix.numbers()).isEqualTo(values);
    assertThat(matrix.units()).isEqualTo("ppb");
    assertThat(Objects.requireNonNull(matrix.coordinate(1)).texts()).containsExactly("Zürich", "");
    assertThat(file.array("a_b_2").texts()).containsExactly("true", "false");
    assertThat(file.array("one").numbers()).containsExactly(0.5);
    assertThat(file.array("inner/n").numbers()).isEqualTo(counts);
    assertThat(file.array("inner/label").texts()).isEqualTo(many);
    try (HdfFile hdf = HdfFile.fromBytes(out.toByteArray())) {
      assertThat(hdf.getAttribute("job").getData()).isEqualTo(job);
      assertThat(hdf.getAttribute("seed").getData()).isEqualTo(7.0);
      assertThat(hdf.getAttribute("title").getData()).isEqualTo("plain");
    }
  }
}
