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

  /** Whether there is a model error. */
  private final boolean varies;

  private final double[] variance;
  private final double[] work;

  IndependentNoise(Likelihood likelihood) {
    ErrorModel errors = likelihood.observations.errors();
    measurementVariance =
        Arrays.stream(likelihood.rows)
            .mapToDouble(row -> errors.sd()[row] * errors.sd()[row])
            .toArray();
    student = errors.degreesOfFreedom() != null;
    weightInferred = likelihood.weight.inferred();
    degreesInferred = likelihood.degreesOfFreedom.inferred();
    varies = errors.modelError() != null;
    variance = measurementVariance.clone();
    work = new double[variance.length];
  }

  /**
   * With v the variance and z² = w r²/v, a row gives ½ log(w/v), and then −½ z² or else −½ (ν + 1)
   * log(1 + z²/ν).
   */
  @Override
  public double logDensity(double[] residual, double[] modelVariance, Shared at) {
    int m = residual.length;
    double nu = at.degreesOfFreedom;
    setVariance(modelVariance);
    double kernel;
    if (student) {
      setExcess(residual, at.weight / nu);
      kernel =
          m * (-LogBeta.value(nu / 2, 0.5) - 0.5 * Math.log(nu))
              - 0.5 * (nu + 1) * Vectors.sumOfLogs(work);
    } else {
      divide(at.weight, residual, variance, work);
      kernel = -0.5 * Vectors.dot(work, residual);
    }
    return kernel + 0.5 * (m * Math.log(at.weight) - (varies ? Vectors.sumOfLogs(variance) : 0));
  }

  @Override
  public void differentiate(
      double[] residual,
      double[] modelVariance,
      Shared at,
      double[] byResidual,
      double[] byVariance,
      Shared byShared) {
    int m = residual.length;
    double nu = at.degreesOfFreedom;
    setVariance(modelVariance);
    divide(-at.weight, residual, variance, byResidual);
    if (student) {
      setExcess(residual, at.weight / nu);
      divide(1 + 1 / nu, byResidual, work, byResidual);
    }
    if (varies) {
      for (int i = 0; i < m; i++) {
        byVariance[i] = -0.5 * (byResidual[i] * residual[i] + 1) / variance[i];
      }
    }
    if (weightInferred || degreesInferred) {
      double misfit = -Vectors.dot(byResidual, residual);
      byShared.weight = byWeight(m, misfit, at.weight);
      byShared.degreesOfFreedom =
          degreesInferred ? byDegreesOfFreedom(m, misfit, Vectors.sumOfLogs(work), nu) : 0;
    }
  }

  private void setVariance(double[] modelVariance) {
    if (varies) {
      for (int i = 0; i < variance.length; i++) {
        variance[i] = measurementVariance[i] + modelVariance[i];
      }
    }
  }

  /** 1 + z²/ν. */
  private void setExcess(double[] residual, double factor) {
    for (int i = 0; i < work.length; i++) {
      work[i] = 1 + factor * residual[i] * residual[i] / variance[i];
    }
  }

  private static void divide(double factor, double[] a, double[] b, double[] into) {
    for (int i = 0; i < into.length; i++) {
      into[i] = factor * a[i] / b[i];
    }
  }

  /**
   * @param misfit the sum over the rows of each one's residual times its pull on the prediction
   */
  static double byWeight(int rows, double misfit, double weight) {
    return 0.5 * (rows - misfit) / weight;
  }

  /**
   * @param logExcess Σ log(1 + z²/ν)
   */
  static double byDegreesOfFreedom(int rows, double misfit, double logExcess, double nu) {
    double normaliser = Digamma.value((nu + 1) / 2) - Digamma.value(nu / 2);
    return 0.5 * (rows * normaliser - logExcess + (misfit - rows) / nu);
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
