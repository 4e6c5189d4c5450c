package org.backwind.model.density;

import java.util.Arrays;
import org.backwind.linalg.Vectors;
import org.backwind.model.ModelError;
import org.jspecify.annotations.Nullable;

/** The residuals and model errors of the fitted rows at one point. It belongs to one thread. */
final class Residuals {
  final Noise noise;
  final Noise.Shared shared = new Noise.Shared();
  final double[] residual;
  final double[] modelVariance;

  /** Each row's σ, and its P before the absolute value is taken. */
  final double[] sigma;

  final double[] scale;

  /** The derivative of each row's model variance by σ·P. */
  final double[] rise;

  private final Likelihood likelihood;
  private final @Nullable ModelError modelError;
  private final double[] byResidual;
  private final double[] byVariance;
  private final Noise.Shared byShared = new Noise.Shared();

  /** Whether the model variance is simply (σ·P)², which is computed without branches. */
  private final boolean plain;

  Residuals(Likelihood likelihood) {
    this.likelihood = likelihood;
    int m = likelihood.rows();
    modelError = likelihood.observations.errors().modelError();
    noise =
        likelihood.correlated()
            ? new CorrelatedErrors(likelihood)
            : new IndependentNoise(likelihood);
    residual = new double[m];
    modelVariance = new double[m];
    sigma = new double[m];
    scale = new double[m];
    rise = new double[m];
    byResidual = new double[m];
    byVariance = new double[m];
    Arrays.fill(scale, 1);
    plain =
        modelError == null
            || (modelError.power() == 2 && Arrays.stream(modelError.floor()).allMatch(f -> f == 0));
  }

  /** Moves to a point, given the signals of the sensitivity's two blocks there. */
  void set(double[] inputs, double[] first, double[] second) {
    double[] data = likelihood.data;
    int m = data.length;
    shared.weight = likelihood.weight.at(inputs, 0);
    shared.degreesOfFreedom = likelihood.degreesOfFreedom.at(inputs, 0);
    shared.timescale = likelihood.timescale.at(inputs, 0);
    for (int i = 0; i < m; i++) {
      residual[i] = data[i] - first[i] - second[i];
    }
    if (modelError == null) {
      return;
    }
    if (likelihood.scale != ModelError.Scale.CONSTANT) {
      Vectors.copy(second, scale);
    }
    if (likelihood.scale == ModelError.Scale.OBSERVED) {
      for (int i = 0; i < m; i++) {
        scale[i] = data[i] - second[i];
      }
    }
    int[] runs = likelihood.sigmaRuns;
    for (int run = 1; run < runs.length; run++) {
      Arrays.fill(sigma, runs[run - 1], runs[run], likelihood.sigmaAt(inputs, runs[run - 1]));
    }
    if (plain) {
      for (int i = 0; i < m; i++) {
        double product = sigma[i] * scale[i];
        modelVariance[i] = product * product;
        rise[i] = 2 * product;
      }
      return;
    }
    double[] sd = likelihood.observations.errors().sd();
    for (int i = 0; i < m; i++) {
      int row = likelihood.rows[i];
      double product = sigma[i] * scale[i];
      modelVariance[i] = modelError.variance(row, product, sd[row]);
      boolean floored = modelVariance[i] == modelError.variance(row, 0, sd[row]);
      rise[i] = floored ? 0 : modelError.power() * modelVariance[i] / product;
    }
  }

  /** The sd of each row's error given the rows before it. */
  double[] sd() {
    return noise.innovationSd(modelVariance, shared);
  }

  double logDensity() {
    return noise.logDensity(residual, modelVariance, shared);
  }

  /** The derivative of P by the second block's signal. */
  double scaleSign() {
    return switch (likelihood.scale) {
      case CONSTANT -> 0;
      case MODELLED -> 1;
      case OBSERVED -> -1;
    };
  }

  /** Sets the derivatives by the two signals, and adds those by the errors' parameters. */
  void pullBack(double[] byFirst, double[] bySecond, double[] byInputs) {
    noise.differentiate(residual, modelVariance, shared, byResidual, byVariance, byShared);
    for (int i = 0; i < byFirst.length; i++) {
      byFirst[i] = -byResidual[i];
    }
    if (modelError != null) {
      pullBackModelError(byFirst, bySecond, byInputs);
    }
    likelihood.weight.addTo(byInputs, 0, byShared.weight);
    likelihood.degreesOfFreedom.addTo(byInputs, 0, byShared.degreesOfFreedom);
    likelihood.timescale.addTo(byInputs, 0, byShared.timescale);
  }

  private void pullBackModelError(double[] byFirst, double[] bySecond, double[] byInputs) {
    double sign = scaleSign();
    double[] byProduct = byVariance;
    for (int i = 0; i < byProduct.length; i++) {
      byProduct[i] *= rise[i];
    }
    if (likelihood.hasSecond()) {
      for (int i = 0; i < byProduct.length; i++) {
        bySecond[i] = byFirst[i] + sign * byProduct[i] * sigma[i];
      }
    }
    int[] runs = likelihood.sigmaRuns;
    for (int run = 1; likelihood.sigma.inferred() && run < runs.length; run++) {
      double sum = Vectors.dot(byProduct, scale, runs[run - 1], runs[run]);
      likelihood.addToSigma(byInputs, runs[run - 1], sum);
    }
  }
}
