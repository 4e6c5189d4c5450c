package org.backwind.inference.mcmc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Collections;
import org.backwind.inference.diagnostics.Convergence;
import org.backwind.job.TestJobs;
import org.backwind.linalg.Workspace;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Space;
import org.backwind.model.density.Tuning;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The accept step, whose variate carries over from one test to the next. */
class ChainsTest {
  private static final int CHAINS = 8;
  private static final int LENGTH = 200_000;

  /** A random walk on a standard normal accepts (2/π)·atan(2/step) of its moves. */
  @ParameterizedTest
  @ValueSource(doubles = {0.7, 3})
  void keepsANormalAndItsAcceptanceRate(double step) {
    Space space =
        new Space(TestJobs.read("{priors: {x: {distribution: 'normal', mean: 0, sd: 1}}}").model());
    double[] squares = new double[CHAINS * LENGTH];
    double[] moved = new double[CHAINS * LENGTH];
    Workspace.run(
        () -> {
          Randomness random = new Randomness(1);
          Chains chains =
              new Chains(
                  new JointDensity(space, null, Tuning.NONE),
                  Collections.nCopies(CHAINS, new double[1]),
                  random);
          for (int t = 0; t < LENGTH; t++) {
            double[][] before = chains.draw();
            chains.metropolis(u -> u[0] += step * random.normal());
            for (int chain = 0; chain < CHAINS; chain++) {
              double x = chains.current.values[chain][0];
              squares[chain * LENGTH + t] = x * x;
              moved[chain * LENGTH + t] = x == before[chain][0] ? 0 : 1;
            }
          }
        });
    assertMean(squares, 1);
    assertMean(moved, 2 / Math.PI * Math.atan(2 / step));
  }

  private static void assertMean(double[] values, double expected) {
    double error = Convergence.of(values, 0, 1, CHAINS, LENGTH).mcse();
    assertThat(Arrays.stream(values).average().orElseThrow())
        .isCloseTo(expected, within(Sampled.STANDARD_ERRORS * error));
  }
}
