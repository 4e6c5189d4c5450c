package org.backwind.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.SparseMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NumpyTest extends Samples {
  @ParameterizedTest
  @ValueSource(strings = {"stored.npz", "deflated.npz"})
  void readsEveryType(String name) {
    ArrayFile file = sample(name);
    file.verify();
    assertThat(file.names().stream().filter(n -> n.matches("(big|little)_.*")))
        .hasSize(22)
        .allSatisfy(
            n ->
                assertThat(file.array(n).numbers())
                    .containsExactly(0, 1, n.contains("_u") ? 100 : -100));
    assertThat(file.array("largest").numbers()).containsExactly(0x1p64);
    assertThat(file.array("halves").numbers())
        .isEqualTo(new double[] {0x1p-24, 0.333251953125, Double.POSITIVE_INFINITY, Double.NaN});
    assertThat(file.array("flags").kind()).isEqualTo(DataArray.Kind.BOOLEAN);
    assertThat(file.array("flags").numbers()).containsExactly(1, 0);
    assertThat(file.array("scalar").numbers()).containsExactly(7.5);
    assertThat(file.array("empty").numbers()).isEmpty();
    assertThat(file.array("unicode").texts()).containsExactly("Zürich", "𝛔", "", "TAC");
    assertThat(file.array("bytes").texts()).containsExactly("MHD", "A");
    assertThat(file.array("nanoseconds").texts()).containsExactly("1969-12-31T23:59:59.500Z", "");
    assertThat(file.array("months").texts()).containsExactly("2019-02-01T00:00:00Z");
    assertThat(file.array("latitude").texts()).containsExactly("51.1", "52");
  }

  @Test
  void takesAnyAxisAsRowsInEitherOrder() {
    DataArray[] cubes = {
      sample("zip64.npz").array(null),
      sample("fortran.npy").array(null),
      new NumberArray(count(24), 2, 3, 4)
    };
    for (DataArray cube : cubes) {
      assertThat(cube.numbers()).isEqualTo(count(24));
      assertThat(whole(cube.matrix(1)))
          .startsWith(0, 1, 2, 3, 12, 13, 14, 15, 4, 5)
          .endsWith(11, 20, 21, 22, 23);
      assertThat(whole(cube.matrix(2))).startsWith(0, 4, 8, 12, 16, 20, 1, 5).endsWith(15, 19, 23);
    }
    assertThat(cubes[0].matrix(1).fingerprint())
        .isNotNull()
        .isNotEqualTo(cubes[0].matrix().fingerprint());
  }

  @Test
  void streamsALargeMatrixInBlocksOfAnySize() throws IOException {
    int rows = 130;
    int columns = 5000;
    DataArray array =
        open(npz(Map.of("H", new NumberArray(count(rows * columns), rows, columns)))).array("H");
    MatrixSource transposed = array.matrix(1);
    for (int height : new int[] {1, 7, 4400}) {
      double[] block = new double[height * rows];
      for (int first : new int[] {0, 499, Math.min(1020, columns - height)}) {
        transposed.read(first, height, block);
        double[] expected = new double[block.length];
        Arrays.setAll(expected, i -> i % rows * columns + first + i / rows);
        assertThat(block).isEqualTo(expected);
      }
    }
    try (var unpacked = Files.list(folder.resolve("scratch"))) {
      assertThat(unpacked).hasSize(1);
    }
  }

  @Test
  void interruptingOneReaderLeavesTheOthersReading() throws Exception {
    var out = new ByteArrayOutputStream();
    NpyWriter.write(new NumberArray(count(400_000), 400, 1000), out);
    MatrixSource matrix = open(out.toByteArray()).array(null).matrix();
    for (int round = 0; round < 20; round++) {
      var reading = new CountDownLatch(1);
      var outcome = new CompletableFuture<RuntimeException>();
      Thread victim =
          new Thread(
              () -> {
                try {
                  while (whole(matrix).length > 0) {
                    reading.countDown();
                  }
                } catch (RuntimeException e) {
                  outcome.complete(e);
                }
              });
      victim.start();
      reading.await();
      victim.interrupt();
      assertThat(whole(matrix)[399_999]).isEqualTo(399_999);
      assertThat(outcome.get()).isInstanceOf(CancellationException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"csr.npz", "csc.npz", "coo.npz"})
  void keepsSparseMatricesSparse(String name) {
    DataArray array = sample(name).array(null);
    assertThat(array.numbers()).containsExactly(0, 1.5, 0, 0, 0, 0, 0, 0, -2, 0, 0, 3);
    assertThat(array.matrix(1)).isInstanceOf(SparseMatrix.class);
    assertThat(whole(array.matrix(1))).containsExactly(0, 0, -2, 1.5, 0, 0, 0, 0, 0, 0, 0, 3);
  }

  @Test
  void readsWhatItWrites() throws IOException {
    ArrayFile file =
        open(
            npz(
                Map.of(
                    "labels", TextArray.vector("é𝛔", ""),
                    "flags", sample("stored.npz").array("flags"),
                    "one", new NumberArray(new double[] {1e-300}))));
    assertThat(file.array("labels").texts()).containsExactly("é𝛔", "");
    assertThat(file.array("flags").texts()).containsExactly("true", "false");
    assertThat(file.array("one").shape()).isEmpty();
    assertThat(file.array("one").numbers()).containsExactly(1e-300);
  }

  @Test
  void namesWhatIsWrong() {
    assertThatThrownBy(() -> sample("pickled.npz"))
        .hasMessageContaining("'labels' in data holds pickled");
    assertThatThrownBy(() -> sample("stored.npz").array("H"))
        .hasMessageContainingAll("no array 'H'", "'cube'");
    assertThatThrownBy(() -> open(Arrays.copyOf(bytesOf("fortran.npy"), 200)))
        .hasMessageContaining("2 × 3 × 4 values need 192 bytes, and 72 are there");
    byte[] flipped = bytesOf("zip64.npz");
    flipped[250] ^= 1;
    assertThatThrownBy(open(flipped)::verify).hasMessageContaining("checksum");
  }

  @Test
  void refusesWhatIsPastALimitFromItsHeaders() {
    assertThatThrownBy(() -> open(NpyHeader.encode("<f8", new int[] {1 << 30, 1 << 30})))
        .isInstanceOf(FormatLimitException.class);
    assertThatThrownBy(() -> open(bytesOf("deflated.npz"), new FormatLimits(1000, 1000)))
        .isInstanceOf(FormatLimitException.class);
    DataArray cube = open(bytesOf("fortran.npy"), new FormatLimits(1000, 100)).array(null);
    assertThat(whole(cube.matrix())).isEqualTo(count(24));
    assertThatThrownBy(cube::numbers).hasMessageContaining("192 bytes of memory; the limit is 100");
  }

  @Test
  void refusesAnArchiveOfCountlessMembers() {
    Map<String, DataArray> many = new HashMap<>();
    for (int i = 0; i < 10_000; i++) {
      many.put("a" + i, NumberArray.vector());
    }
    assertThatThrownBy(() -> open(npz(many), new FormatLimits(1 << 30, 1 << 16)))
        .isInstanceOf(FormatLimitException.class)
        .hasMessageContaining("list of members");
  }

  private static byte[] npz(Map<String, DataArray> arrays) throws IOException {
    var out = new ByteArrayOutputStream();
    NpzWriter.write(arrays, out);
    return out.toByteArray();
  }
}
