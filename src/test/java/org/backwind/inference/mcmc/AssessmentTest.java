package org.backwind.inference.mcmc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Random;
import org.backwind.inference.Draws;
import org.backwind.job.TestJobs;
import org.backwind.model.Model;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AssessmentTest {
  private static final int ELEMENTS = 2000;
  private static final int LENGTH = 160;
  private static final Model MODEL =
      TestJobs.read(
              "{priors: {x: {distribution: 'normal', mean: 0, sd: 1, size: %d}}}"
                  .formatted(ELEMENTS))
          .model();

  /**
   * Stationary autoregressive chains, of which one may have its first element shifted and shrunk.
   */
  private static Assessment assess(double shift, double spread) {
    Random random = new Random(1);
    double[] values = new double[Ensemble.CHAINS * LENGTH * ELEMENTS];
    for (int k = 0; k < values.length; k++) {
      boolean first = k / ELEMENTS % LENGTH == 0;
      values[k] =
          first
              ? random.nextGaussian()
              : 0.2 * values[k - ELEMENTS] + Math.sqrt(0.96) * random.nextGaussian();
    }
    for (int draw = 0; draw < LENGTH; draw++) {
      values[draw * ELEMENTS] = shift + spread * values[draw * ELEMENTS];
    }
    return new Assessment(MODEL, new Draws(Ensemble.CHAINS, LENGTH, Map.of("x", values)), 1000);
  }

  @Test
  void allowsForTheLargestOfManyRhats() {
    Assessment converged = assess(0, 1);
    assertThat(converged.greatestRhat()).isGreaterThan(1.01);
    assertThat(converged.failures()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "0, 0.01", "0.5, 0"})
  void stillCatchesOneStuckChainInOneElement(double shift, double spread) {
    assertThat(assess(shift, spread).failures()).anyMatch(failure -> failure.contains("x[0]"));
  }
}
