package org.backwind.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PanelsTest {
  /** Each row sees a random sector of the columns, and some see none. */
  private static double[] sectors(int rows, int columns, Random random) {
    double[] entries = new double[rows * columns];
    for (int i = 0; i < rows; i++) {
      int first = random.nextInt(columns);
      for (int j = 0; i % 50 != 7 && j <= columns / 4; j++) {
        entries[i * columns + (first + j) % columns] = random.nextGaussian();
      }
    }
    return entries;
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1, 1, false",
    "64, 32, 4, false",
    "70, 3, 8, false",
    "3000, 40, 8, true",
    "700, 1000, 1, false",
    "1500, 950, 16, true",
    "33, 65, 11, false"
  })
  void productsMatchPlainSums(int rows, int columns, int lanes, boolean someFloats) {
    Workspace.run(
        () -> {
          Random random = new Random(rows);
          double[] entries = sectors(rows, columns, random);
          for (int k = 0; someFloats && k < entries.length; k++) {
            entries[k] = k % 9973 == 0 ? entries[k] : (float) entries[k];
          }
          Matrix matrix = Matrix.of(rows, columns, entries);
          int[] order = RowOrder.arrange(matrix, new int[rows]);
          assertThat(Arrays.stream(order).sorted())
              .isEqualTo(IntStream.range(0, rows).boxed().toList());

          double[][] x = new double[lanes][];
          Arrays.setAll(x, lane -> random.doubles(2 + columns, -1, 1).toArray());
          double[][] y = new double[lanes][rows];
          float[][] single = new float[lanes][rows];
          double[][] back = new double[lanes][2 + columns];
          double[][] singleBack = new double[lanes][2 + columns];
          Panels<double[]>.Multiplier doubles = Panels.inDoubles(matrix).new Multiplier(lanes);
          Panels<float[]>.Multiplier floats = Panels.inFloats(matrix, 0).new Multiplier(lanes);
          Arrays.stream(y).forEach(stale -> Arrays.fill(stale, Double.NaN));
          Arrays.stream(single).forEach(stale -> Arrays.fill(stale, Float.NaN));
          doubles.apply(x, 2, y);
          doubles.pullBack(y, back, 2);
          floats.apply(x, 2, single);
          floats.pullBack(single, singleBack, 2);

          for (int lane = 0; lane < lanes; lane++) {
            double[] product = new double[rows];
            double[] pulled = new double[2 + columns];
            for (int i = 0; i < rows; i++) {
              for (int j = 0; j < columns; j++) {
                product[i] += entries[order[i] * columns + j] * x[lane][2 + j];
              }
              for (int j = 0; j < columns; j++) {
                pulled[2 + j] += entries[order[i] * columns + j] * product[i];
              }
            }
            assertThat(y[lane]).containsExactly(product, within(1e-12));
            assertThat(back[lane]).containsExactly(pulled, within(1e-10));
            // Rounding to 16 bits moves an entry by up to 1.5e-5 of the largest.
            double[] error = Vectors.difference(singleBack[lane], pulled);
            assertThat(Vectors.dot(error, error)).isLessThan(1e-8 * Vectors.dot(pulled, pulled));
          }
        });
  }

  /** The leapfrog's drift and kick must use one matrix, or it would not keep the energy. */
  @Test
  void roundsAMatrixAndItsTransposeAlike() {
    Workspace.run(
        () -> {
          int n = 40;
          Matrix matrix = Matrix.of(n, n, new Random(1).doubles((long) n * n, -1, 1).toArray());
          Panels<float[]>.Multiplier products = Panels.inFloats(matrix, 0).new Multiplier(n);
          double[][] unit = new double[n][n];
          float[][] unitFloats = new float[n][n];
          IntStream.range(0, n).forEach(i -> unit[i][i] = unitFloats[i][i] = 1);
          float[][] columns = new float[n][n];
          double[][] rows = new double[n][n];
          products.apply(unit, 0, columns);
          products.pullBack(unitFloats, rows, 0);
          for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
              assertThat(rows[i][j]).isCloseTo(columns[j][i], within(2e-7));
              assertThat(rows[i][j]).isCloseTo(matrix.get(i, j), within(1.6e-5));
            }
          }
        });
  }

  @Test
  void orderingTheRowsLetsZerosBeSkipped() {
    Workspace.run(
        () -> {
          Matrix matrix = Matrix.of(2000, 200, sectors(2000, 200, new Random(1)));
          assertThat(Panels.inDoubles(matrix).entries()).isGreaterThan(200_000);
          RowOrder.arrange(matrix, new int[2000]);
          assertThat(Panels.inDoubles(matrix).entries()).isLessThan(200_000);
        });
  }

  @Test
  void leavesOutNoMoreThanItMay() {
    Workspace.run(
        () -> {
          // The columns' sums of squares are 64 times 1, 0.01, 0.0001 and 0.000001.
          Matrix matrix = Matrix.zeros(64, 4);
          IntStream.range(0, 64).forEach(i -> matrix.putRow(i, new double[] {1, .1, .01, .001}));
          assertThat(Panels.inFloats(matrix, 0.0001).entries()).isEqualTo(3 * 64L);
          assertThat(Panels.inFloats(matrix, 0.0064).entries()).isEqualTo(3 * 64L);
          assertThat(Panels.inFloats(matrix, 0.0065).entries()).isEqualTo(2 * 64L);
        });
  }
}
