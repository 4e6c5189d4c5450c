package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.function.Supplier;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Workspace;
import org.backwind.model.Observations;
import org.jspecify.annotations.Nullable;

/** For each fitted row, its predictive mean and sd given all the others; NaN for the other rows. */
public record LeaveOneOut(double[] mean, double[] sd) {
  /** With less of its precision left than this, a row is all that determines some flat variable. */
  private static final double ALONE = 1e-10;

  /**
   * With P = R⁻¹ − R⁻¹·J·Σ·Jᵀ·R⁻¹, the precision of all the rows, row i has the variance 1 / Pᵢᵢ
   * and is missed by (R⁻¹·r)ᵢ / Pᵢᵢ, where r is the residual at the posterior mean.
   */
  static LeaveOneOut of(
      Observations observations, @Nullable Readings readings, Supplier<Solution> solution) {
    double[] mean = new double[observations.rows()];
    Arrays.fill(mean, Double.NaN);
    double[] sd = mean.clone();
    if (readings != null) {
      double[] precision = readings.errors().inverseDiagonal();
      double[] explained = Workspace.scoped(() -> explained(readings, precision, solution.get()));
      double[] pull = readings.precisionTimes(readings.design().at(solution.get().mean()));
      double weight = readings.weight();
      for (int k = 0; k < precision.length; k++) {
        int row = readings.design().picks()[k];
        double left = weight * (precision[k] - weight * explained[k]);
        if (left > ALONE * weight * precision[k]) {
          mean[row] = observations.values()[row] + pull[k] / left;
          sd[row] = 1 / Math.sqrt(left);
        }
      }
    }
    return new LeaveOneOut(mean, sd);
  }

  /** The diagonal of R⁻¹·J·Σ·Jᵀ·R⁻¹, before the weight. */
  private static double[] explained(Readings readings, double[] precision, Solution solution) {
    Design design = readings.design();
    if (readings.errors().independent()) {
      double[] variance = Variances.streamed(design, design.width(), solution);
      Arrays.setAll(variance, k -> variance[k] * precision[k] * precision[k]);
      return variance;
    }
    Matrix solved = Matrix.of(design);
    readings.errors().solve(solved);
    return Variances.streamed(solved, design.width(), solution);
  }
}
