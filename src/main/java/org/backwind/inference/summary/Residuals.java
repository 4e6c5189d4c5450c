package org.backwind.inference.summary;

import java.util.Arrays;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.apache.commons.statistics.distribution.TDistribution;
import org.backwind.linalg.Parallel;
import org.backwind.model.Observations;
import org.backwind.model.error.ErrorCovariance;
import org.backwind.model.simulation.Prediction;

/**
 * The residuals at the posterior mean, whitened, as normal scores.
 *
 * @param rows the fitted rows that have one
 * @param scores for every row; NaN for the others
 */
record Residuals(Observations observations, int[] rows, double[] scores) {
  private static final NormalDistribution STANDARD = NormalDistribution.of(0, 1);
  private static final int ROWS_PER_TASK = 1024;

  static Residuals of(Fit fit) {
    int at = Fit.POSTERIOR;
    Prediction prediction = fit.prediction();
    Observations observations = fit.observations();
    int[] rows =
        Arrays.stream(observations.fittedRows())
            .filter(row -> Double.isFinite(fit.residual(row)))
            .toArray();
    double[] scores = Numbers.missing(observations.rows());
    if (rows.length == 0) {
      return new Residuals(observations, rows, scores);
    }
    ErrorCovariance errors = ErrorCovariance.of(observations, rows);
    if (!errors.update(prediction.modelVariances(at, rows, true), prediction.timescale(at))) {
      return new Residuals(observations, new int[0], scores);
    }
    double[] white = Arrays.stream(rows).mapToDouble(fit::residual).toArray();
    errors.whiten(white);
    double nu = prediction.degreesOfFreedom(at);
    TDistribution student = Double.isFinite(nu) ? TDistribution.of(nu) : null;
    double scale = Math.sqrt(prediction.weight(at));
    Parallel.forRanges(
        rows.length,
        student == null ? rows.length : ROWS_PER_TASK,
        (from, to) -> {
          for (int k = from; k < to; k++) {
            double z = white[k] * scale;
            scores[rows[k]] = student == null ? z : normalScore(student, z);
          }
        });
    return new Residuals(observations, rows, scores);
  }

  private static double normalScore(TDistribution student, double t) {
    double tail = Math.max(Double.MIN_NORMAL, student.survivalProbability(Math.abs(t)));
    return Math.copySign(STANDARD.inverseSurvivalProbability(tail), t);
  }

  double misfit() {
    return Arrays.stream(rows).mapToDouble(row -> scores[row] * scores[row]).sum();
  }
}
