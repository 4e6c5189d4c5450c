package org.backwind.model.error;

import java.util.Arrays;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;

/** A diagonal R. */
final class IndependentErrors extends ErrorCovariance {
  private final double[] measurement;
  private final double[] precision;
  private double logDeterminant;

  IndependentErrors(double[] measurementVariance) {
    super(measurementVariance.length, null);
    measurement = measurementVariance;
    precision = new double[size()];
  }

  @Override
  boolean factor(boolean newVariance, boolean newTimescale) {
    for (int i = 0; i < precision.length; i++) {
      precision[i] = 1 / (measurement[i] + modelVariance[i]);
    }
    logDeterminant = -Vectors.sumOfLogs(precision);
    return Double.isFinite(logDeterminant);
  }

  @Override
  public double logDeterminant() {
    return logDeterminant;
  }

  @Override
  double measurement(int i, int j) {
    return i == j ? measurement[i] : 0;
  }

  @Override
  public double innovationSd(int i) {
    return 1 / Math.sqrt(precision[i]);
  }

  @Override
  public void whiten(double[] x) {
    for (int i = 0; i < precision.length; i++) {
      x[i] *= Math.sqrt(precision[i]);
    }
  }

  @Override
  public void whiten(Matrix x) {
    x.scaleRows(Arrays.stream(precision).map(Math::sqrt).toArray());
  }

  @Override
  public void solve(double[] x) {
    for (int i = 0; i < precision.length; i++) {
      x[i] *= precision[i];
    }
  }

  @Override
  public void solve(Matrix x) {
    x.scaleRows(precision);
  }

  @Override
  public void colour(double[] x) {
    for (int i = 0; i < precision.length; i++) {
      x[i] *= innovationSd(i);
    }
  }

  @Override
  public double[] inverseDiagonal() {
    return precision.clone();
  }

  @Override
  public double misfit(double[] residual) {
    double misfit = 0;
    for (int i = 0; i < precision.length; i++) {
      misfit += residual[i] * residual[i] * precision[i];
    }
    return misfit;
  }

  @Override
  double differentiate(double[] residual, double weight, Gradient gradient) {
    double[] byResidual = gradient.byResidual;
    double[] byVariance = gradient.byModelVariance;
    for (int i = 0; i < precision.length; i++) {
      double solved = residual[i] * precision[i];
      byResidual[i] = -weight * solved;
      byVariance[i] = 0.5 * (weight * solved * solved - precision[i]);
    }
    gradient.byTimescale = 0;
    return misfit(residual);
  }
}
