package org.backwind.model.density;

import java.util.Arrays;
import org.apache.commons.numbers.gamma.Digamma;
import org.apache.commons.numbers.gamma.LogBeta;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;
import org.backwind.model.ErrorModel;

/**
 * Independent errors, normal or Student t, with the squared scale (sd² + model variance) / weight.
 */
final class IndependentNoise implements Noise {
  private final double[] measurementVariance;
  private final boolean student;
  private final boolean weightInferred;
  private final boolean degreesInferred;
  private final double[] excess;

  IndependentNoise(Likelihood likelihood) {
    ErrorModel errors = likelihood.observations.errors();
    measurementVariance =
        Arrays.stream(likelihood.rows)
            .mapToDouble(row -> errors.sd()[row] * errors.sd()[row])
            .toArray();
    student = errors.degreesOfFreedom() != null;
    weightInferred = likelihood.weight.inferred();
    degreesInferred = likelihood.degreesOfFreedom.inferred();
    excess = new double[measurementVariance.length];
  }

  @Override
  public double logDensity(
      double[] residual,
      double[] modelVariance,
      Shared at,
      boolean wanted,
      double[] byResidual,
      double[] byVariance,
      Shared byShared) {
    int m = residual.length;
    double w = at.weight;
    double nu = at.degreesOfFreedom;
    // With v the variance and z² = w r²/v, a row gives ½ log(w/v) and then −½ z², or −½ (ν+1) log(1
    // + z²/ν).
    if (student) {
      for (int i = 0; i < m; i++) {
        double v = measurementVariance[i] + modelVariance[i];
        double r = residual[i];
        double spread = nu * v + w * r * r;
        double pull = (nu + 1) * w * r / spread;
        double precision = 1 / v;
        excess[i] = spread * precision * (1 / nu);
        byResidual[i] = -pull;
        byVariance[i] = 0.5 * (pull * r - 1) * precision;
      }
    } else {
      for (int i = 0; i < m; i++) {
        double precision = 1 / (measurementVariance[i] + modelVariance[i]);
        double pull = w * precision * residual[i];
        byResidual[i] = -pull;
        byVariance[i] = 0.5 * (pull * residual[i] - 1) * precision;
      }
    }
    if (!(wanted || weightInferred || degreesInferred)) {
      return 0;
    }
    double misfit = -Vectors.dot(byResidual, residual);
    byShared.weight = 0.5 * (m - misfit) / w;
    double kernel = -0.5 * misfit;
    if (student) {
      double logExcess = Vectors.sumOfLogs(excess);
      kernel = m * (-LogBeta.value(nu / 2, 0.5) - 0.5 * Math.log(nu)) - 0.5 * (nu + 1) * logExcess;
      byShared.degreesOfFreedom =
          0.5
              * (m * (Digamma.value((nu + 1) / 2) - Digamma.value(nu / 2))
                  - logExcess
                  + (misfit - m) / nu);
    }
    if (!wanted) {
      return 0;
    }
    for (int i = 0; i < m; i++) {
      excess[i] = measurementVariance[i] + modelVariance[i];
    }
    return kernel + 0.5 * (m * Math.log(w) - Vectors.sumOfLogs(excess));
  }

  @Override
  public double[] innovationSd(double[] modelVariance, Shared at) {
    double[] sd = new double[modelVariance.length];
    Arrays.setAll(sd, i -> Math.sqrt((measurementVariance[i] + modelVariance[i]) / at.weight));
    return sd;
  }

  @Override
  public void whiten(double[] modelVariance, Shared at, Matrix rows) {
    rows.scaleRows(Arrays.stream(innovationSd(modelVariance, at)).map(sd -> 1 / sd).toArray());
  }
}
