package org.backwind.model.density;

import java.util.Arrays;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;
import org.backwind.model.ModelError;
import org.backwind.model.error.ErrorCovariance;

/** Normal errors with a full covariance, or with model errors that persist in time. */
final class CorrelatedErrors implements Noise {
  private final ErrorCovariance covariance;
  private final ErrorCovariance.Gradient gradient;

  /** Whether the covariance is the same at every point, so that one factorisation serves. */
  private final boolean fixed;

  private boolean factored;

  CorrelatedErrors(Likelihood likelihood) {
    covariance = ErrorCovariance.of(likelihood.observations, likelihood.rows);
    gradient = new ErrorCovariance.Gradient(likelihood.rows());
    fixed =
        likelihood.scale == ModelError.Scale.CONSTANT
            && !likelihood.sigma.inferred()
            && !likelihood.timescale.inferred();
  }

  private boolean update(double[] modelVariance, Shared at) {
    factored = (fixed && factored) || covariance.update(modelVariance, at.timescale);
    return factored;
  }

  @Override
  public double logDensity(double[] residual, double[] modelVariance, Shared at) {
    return update(modelVariance, at) ? covariance.logDensity(residual, at.weight) : Double.NaN;
  }

  @Override
  public void differentiate(
      double[] residual,
      double[] modelVariance,
      Shared at,
      double[] byResidual,
      double[] byVariance,
      Shared byShared) {
    if (!update(modelVariance, at)) {
      Arrays.fill(byResidual, Double.NaN);
      Arrays.fill(byVariance, Double.NaN);
      byShared.weight = Double.NaN;
      byShared.timescale = Double.NaN;
      return;
    }
    covariance.logDensity(residual, at.weight, gradient);
    Vectors.copy(gradient.byResidual, byResidual);
    Vectors.copy(gradient.byModelVariance, byVariance);
    byShared.weight = gradient.byWeight;
    byShared.timescale = gradient.byTimescale;
  }

  @Override
  public double[] innovationSd(double[] modelVariance, Shared at) {
    double[] sd = new double[modelVariance.length];
    boolean defined = update(modelVariance, at);
    Arrays.setAll(
        sd, i -> defined ? covariance.innovationSd(i) / Math.sqrt(at.weight) : Double.NaN);
    return sd;
  }

  @Override
  public void whiten(double[] modelVariance, Shared at, Matrix rows) {
    double[] factors = new double[modelVariance.length];
    if (update(modelVariance, at)) {
      covariance.whiten(rows);
      Arrays.fill(factors, Math.sqrt(at.weight));
    }
    rows.scaleRows(factors);
  }
}
