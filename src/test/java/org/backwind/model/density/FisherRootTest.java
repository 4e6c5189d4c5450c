package org.backwind.model.density;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.stream.Stream;
import org.backwind.job.TestJobs;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Against a normal's information, Σ ∇μ ∇μᵀ / s² + 2 ∇log s ∇log sᵀ, with s² = 4 + (σ·P)². */
class FisherRootTest {
  private static final int ROWS = 12;
  private static final int COLUMNS = 6;

  @ParameterizedTest
  @ValueSource(ints = {1, 5})
  void bothFormsGiveTheInformationHoweverManyColumnsScaleTheError(int split) {
    Random random = new Random(split);
    double[][] h =
        Stream.generate(() -> random.doubles(COLUMNS, 0, 3).toArray())
            .limit(ROWS)
            .toArray(double[][]::new);
    double[] inputs = random.doubles(COLUMNS + 1, 0.5, 2).toArray();
    double sigma = inputs[COLUMNS];
    double[][] expected = new double[inputs.length][inputs.length];
    for (double[] row : h) {
      double signal = Vectors.dot(row, inputs, split, COLUMNS);
      double variance = 4 + sigma * sigma * signal * signal;
      double[] mean = Arrays.copyOf(row, inputs.length);
      double[] logSd = new double[inputs.length];
      Arrays.setAll(logSd, j -> j < split ? 0 : sigma * sigma * signal * mean[j] / variance);
      logSd[COLUMNS] = sigma * signal * signal / variance;
      for (int j = 0; j < inputs.length; j++) {
        Vectors.addScaled(mean[j] / variance, mean, expected[j]);
        Vectors.addScaled(2 * logSd[j], logSd, expected[j]);
      }
    }
    String job =
        """
        {sensitivity: {a: %s, b: %s}, observations: {values: %s, sd: 2},
         priors: {a: {distribution: 'flat'}, b: {distribution: 'flat'},
                  sigma: {distribution: 'uniform', lower: 0, upper: 3}},
         modelError: {sd: 'sigma', scale: 'modelled', of: ['b']}}"""
            .formatted(block(h, 0, split), block(h, split, COLUMNS), Collections.nCopies(ROWS, 9));
    Workspace.run(
        () -> {
          FisherRoot root = FisherRoot.at(Likelihood.of(TestJobs.read(job).model()), inputs);
          Matrix stacked = root.stacked(100);
          assertThat(stacked.rows()).isEqualTo(ROWS + 2);
          for (Matrix found :
              new Matrix[] {root.information(), Tiled.product(stacked.t(), stacked)}) {
            for (int j = 0; j < inputs.length; j++) {
              assertThat(found.getRow(j))
                  .containsExactly(expected[j], within(1e-3 * expected[j][j]));
            }
          }
        });
  }

  private static String block(double[][] h, int from, int to) {
    return Arrays.deepToString(
        Arrays.stream(h).map(row -> Arrays.copyOfRange(row, from, to)).toArray());
  }
}
