package org.backwind.inference.calibration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import org.backwind.job.TestJobs;
import org.junit.jupiter.api.Test;

class CalibrationTest {
  private static final int REPLICATES = 100;
  private static final int TARGET_ESS = 200;

  private static Calibration calibrate(String plantedBug) {
    String job =
        """
        {sensitivity: {flux: [[3, 1], [1, 0.5], [2, 0], [0.5, 0.2]]},
         observations: {values: {simulate: {seed: 0}}, sd: 1},
         priors: {flux: {distribution: 'lognormal', mean: 1, sd: 1},
                  sigma: {distribution: 'uniform', lower: 0.1, upper: 1}},
         modelError: {sd: 'sigma', scale: 'modelled', of: ['flux']},
         totals: {total: {weights: {flux: [1, 1]}}}, logLikelihood: [%s]}""";
    return Calibration.run(
        TestJobs.read(job.formatted(plantedBug)).model(), REPLICATES, TARGET_ESS);
  }

  private static void assertCalibrated(Calibration calibration) {
    assertThat(calibration.pValue())
        .as(calibration.worstRanks())
        .isGreaterThan(FullCalibration.LEVEL);
    assertThat(calibration.coverage(0)[0]).isCloseTo(0.68, within(4 * calibration.coverage(0)[1]));
    assertThat(calibration.coverage(1)[0]).isCloseTo(0.95, within(4 * calibration.coverage(1)[1]));
    assertThat(calibration.unconverged()).isEmpty();
  }

  @Test
  void theSamplerIsCalibrated() {
    assertCalibrated(calibrate(""));
  }

  /** Sampling log(flux) without its Jacobian divides the density by flux. */
  @Test
  void aDroppedJacobianIsCaught() {
    assertThat(calibrate("'-log(flux)'").pValue()).isLessThan(FullCalibration.LEVEL);
  }

  @Test
  void theAnalyticEngineIsCalibrated() throws IOException {
    assertCalibrated(Calibration.run(FullCalibration.model("exact"), REPLICATES, TARGET_ESS));
  }

  @Test
  void everyModelOfTheFullCalibrationRuns() throws IOException {
    for (String name : FullCalibration.MODELS) {
      assertThat(Calibration.run(FullCalibration.model(name), 1, TARGET_ESS).unconverged())
          .as(name)
          .isEmpty();
    }
  }
}
