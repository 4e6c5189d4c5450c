package org.backwind.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.Shapes;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damaged files give values or a FormatException. {@code -Dfuzz.rounds=N} runs it for longer. */
class FuzzTest extends Samples {
  private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 150);
  private static final FormatLimits LIMITS = new FormatLimits(1 << 22, 1 << 22);
  private static final byte[] TELLING = "\0\1\177,;\t \"\n#-+.0199eT/:(".getBytes(UTF_8);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "fortran.npy",
        "stored.npz",
        "deflated.npz",
        "zip64.npz",
        "csc.npz",
        "cdf1.nc",
        "cdf5.nc",
        "netcdf4.nc",
        "groups.nc",
        "chunks.h5",
        "old.h5",
        "table"
      })
  void survivesDamage(String name) {
    List<byte[]> originals =
        name.equals("table")
            ? CsvTest.tables().map(table -> table.getBytes(UTF_8)).toList()
            : List.of(bytesOf(name));
    int refused = 0;
    for (int seed = 0; seed < ROUNDS; seed++) {
      try {
        readAll(
            open(
                damage(originals.get(seed % originals.size()), new Random((31L * seed) << 12)),
                LIMITS));
      } catch (FormatException e) {
        refused++;
      } catch (RuntimeException e) {
        throw new AssertionError("Seed " + seed + " of " + name, e);
      } finally {
        closeFiles();
      }
    }
    assertThat(refused).isBetween(1, ROUNDS - 1);
  }

  private static byte[] damage(byte[] original, Random random) {
    int length = random.nextInt(10) == 0 ? random.nextInt(original.length) : original.length;
    byte[] bytes = Arrays.copyOf(original, length);
    for (int left = length == 0 ? 0 : 1 + random.nextInt(4); left > 0; left--) {
      int at = random.nextInt(length);
      switch (random.nextInt(4)) {
        case 0 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
        case 1 -> Arrays.fill(bytes, at, Math.min(length, at + 1 + random.nextInt(8)), (byte) -1);
        case 2 -> bytes[at] = bytes[random.nextInt(length)];
        default -> bytes[at] = TELLING[random.nextInt(TELLING.length)];
      }
    }
    return bytes;
  }

  private static void readAll(ArrayFile file) {
    for (String name : file.names()) {
      DataArray array = file.array(name);
      assertThat((long) array.texts().length).isEqualTo(Shapes.size(array.shape()));
      if (array.kind() != DataArray.Kind.TEXT) {
        assertThat(whole(array.matrix(Math.max(0, array.shape().length - 1))))
            .hasSameSizeAs(array.numbers());
      }
    }
    file.verify();
  }
}
