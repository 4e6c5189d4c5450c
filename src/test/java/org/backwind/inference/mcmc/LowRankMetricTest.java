package org.backwind.inference.mcmc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LowRankMetricTest {
  private static final int ROWS = 37;
  private static final int N = 500;
  private static final int LANES = 8;

  /**
   * SᵀMS = I, with M from its definition. A strength of 6.5 is about the most that gets 16 bits.
   * Rows beyond the rank are combinations of the others.
   */
  @ParameterizedTest
  @CsvSource({"0, 37", "0.1, 37", "6.5, 37", "1e4, 37", "0.5, 9", "1e4, 9"})
  void itsLanesWhitenThePrecision(double strength, int rank) {
    Workspace.run(
        () -> {
          Randomness random = new Randomness(1);
          double[] prior = Arrays.stream(random.normals(N)).map(z -> Math.exp(z / 2)).toArray();
          double[] entries = random.normals(ROWS * N);
          Vectors.scale(strength, entries);
          Matrix root = Matrix.of(ROWS, N, entries);
          if (rank < ROWS) {
            root.assign(
                Tiled.product(
                    Matrix.of(ROWS, rank, random.normals(ROWS * rank)), root.rows(0, rank)));
          }
          Metric.Lanes lanes = LowRankMetric.of(prior, root.copy()).lanes(Matrix.zeros(LANES, N));
          double[][] start = new double[LANES][];
          Arrays.setAll(start, lane -> random.normals(N));
          double[][] step = new double[LANES][N];
          double[][] gradient = new double[LANES][N];

          lanes.colour().accept(start, step);
          Vectors.multiplyEach(prior, step, gradient);
          for (int lane = 0; lane < LANES; lane++) {
            for (int i = 0; i < ROWS; i++) {
              double[] row = root.getRow(i);
              Vectors.addScaled(Vectors.dot(row, step[lane]), row, gradient[lane]);
            }
          }
          lanes.pull().accept(gradient, gradient);

          for (int lane = 0; lane < LANES; lane++) {
            assertThat(gradient[lane]).containsExactly(start[lane], within(0.02));
          }
        });
  }
}
