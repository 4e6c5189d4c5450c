package org.backwind.inference.summary;

import java.util.Arrays;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.apache.commons.statistics.distribution.TDistribution;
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
    for (int k = 0; k < rows.length; k++) {
      double z = white[k] * Math.sqrt(prediction.weight(at));
      if (student != null) {
        double tail = Math.max(Double.MIN_NORMAL, student.survivalProbability(Math.abs(z)));
        z = Math.copySign(NormalDistribution.of(0, 1).inverseSurvivalProbability(tail), z);
      }
      scores[rows[k]] = z;
    }
    return new Residuals(observations, rows, scores);
  }

  double misfit() {
    return Arrays.stream(rows).mapToDouble(row -> scores[row] * scores[row]).sum();
  }
}
