package org.backwind.inference.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportanceWeightsTest {
  /** The expected values are those of psislw in ArviZ 0.23.4 for the same Pareto ratios. */
  @ParameterizedTest
  @CsvSource({
    "2000, 0.3, 1, 0.40504285096, -0.37164696451, true",
    "4000, 0.6, 0.5, 0.68581485125, -0.94142485028, true",
    "1000, 1.2, 1, 1.2559944157, -3.4129326051, false",
    "300, -0.5, 1, -0.95436952821, 0.40121211104, true",
  })
  void matchesArviz(
      int draws, double shape, double efficiency, double k, double logScore, boolean reliable) {
    double[] logRatios =
        LongStream.iterate(48271, state -> state * 48271 % Integer.MAX_VALUE)
            .limit(draws)
            .mapToDouble(state -> -shape * Math.log((double) state / Integer.MAX_VALUE))
            .toArray();
    ImportanceWeights weights = ImportanceWeights.of(logRatios, efficiency);

    assertThat(weights.paretoK()).isCloseTo(k, within(1e-9));
    assertThat(weights.logMeanExp(Arrays.stream(logRatios).map(x -> -x).toArray()))
        .isCloseTo(logScore, within(1e-9));
    assertThat(weights.reliable()).isEqualTo(reliable);
  }

  @Test
  void equalRatiosAreReliableAndOneThatDominatesIsNot() {
    double[] logRatios = new double[1000];
    assertThat(ImportanceWeights.of(logRatios, 1).reliable()).isTrue();
    logRatios[3] = 5000;
    assertThat(ImportanceWeights.of(logRatios, 1).reliable()).isFalse();
  }
}
