package org.backwind.model.density;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.backwind.linalg.Vectors;
import org.backwind.model.ErrorModel;
import org.backwind.model.ModelError;

/**
 * Independent errors with a {@code power} of about 2, in floats. A row with the residual r and the
 * variance v = max(floor², sd² + (σP)²) pulls on its prediction by w·r / (αv + βr²), where α = ν /
 * (ν + 1) and β = w / (ν + 1). The loops are many and short because the JIT vectorises no others.
 */
final class FloatRows implements RoughRows {
  /** Within this of 2, as RHIME's 1.99 is, |σP|^(power − 2) is as good as constant in each row. */
  static final double POWER_RANGE = 0.02;

  /** Turns how far a variance lies above its floor into 0 or 1. */
  private static final float STEEP = 1e6f;

  private final Likelihood likelihood;
  private final boolean modelError;
  private final boolean floored;

  /** The size of σ, which P takes over so that both fit in floats. */
  private final double sigmaUnit;

  private final float[] centreResidual;
  private final float[] centreScale;
  private final float[] measurement;
  private final float[] floor;
  private final float[] scaleSlope;

  private final float[] residual;
  private final float[] sigma;
  private final float[] scale;
  private final float[] product;
  private final float[] variance;
  private final float[] work;

  FloatRows(RoughLikelihood rough) {
    likelihood = rough.likelihood;
    int m = likelihood.rows();
    int[] rows = likelihood.rows;
    double[] sd = rough.sd;
    Residuals at = rough.centreResiduals;
    ErrorModel errors = likelihood.observations.errors();
    ModelError model = errors.modelError();
    modelError = model != null;
    double largest = Arrays.stream(at.sigma).map(Math::abs).max().orElseThrow();
    sigmaUnit = largest > 0 ? largest : 1;
    centreResidual = floats(m, i -> at.residual[i] / sd[i]);
    double excess = model == null ? 0 : model.power() / 2 - 1;
    IntToDoubleFunction unit =
        i ->
            sigmaUnit * Math.pow(Math.max(Math.abs(at.sigma[i] * at.scale[i]), sd[i] / 10), excess);
    centreScale = floats(m, i -> unit.applyAsDouble(i) * at.scale[i] / sd[i]);
    measurement = floats(m, i -> Math.pow(errors.sd()[rows[i]] / sd[i], 2));
    floor = floats(m, i -> model == null ? 0 : Math.pow(model.floor()[rows[i]] / sd[i], 2));
    floored = IntStream.range(0, m).anyMatch(i -> floor[i] > measurement[i]);
    scaleSlope = floats(m, i -> unit.applyAsDouble(i) * at.scaleSign());
    residual = new float[m];
    sigma = new float[m];
    scale = new float[m];
    product = new float[m];
    variance = measurement.clone();
    work = new float[m];
    fillSigma(rough.centre);
  }

  private static float[] floats(int length, IntToDoubleFunction value) {
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = (float) value.applyAsDouble(i);
    }
    return values;
  }

  @Override
  public void differentiate(double[] inputs, float[] first, float[] second, double[] byInputs) {
    double w = likelihood.weight.at(inputs, 0);
    double nu = likelihood.degreesOfFreedom.at(inputs, 0);
    subtract(centreResidual, first, second, residual);
    if (modelError) {
      if (likelihood.sigma.inferred()) {
        fillSigma(inputs);
      }
      setVariance(second);
    }
    float[] pull = first;
    if (Double.isFinite(nu)) {
      spread((float) (nu / (nu + 1)), (float) (w / (nu + 1)));
    }
    divide((float) w, residual, Double.isFinite(nu) ? work : variance, pull);
    if (likelihood.weight.inferred() || likelihood.degreesOfFreedom.inferred()) {
      differentiateShared(w, nu, pull, byInputs);
    }
    if (modelError) {
      differentiateModelError(pull, second, byInputs);
    }
  }

  private void fillSigma(double[] inputs) {
    int[] runs = likelihood.sigmaRuns;
    for (int run = 1; run < runs.length; run++) {
      double value = likelihood.sigmaAt(inputs, runs[run - 1]);
      Arrays.fill(sigma, runs[run - 1], runs[run], (float) (value / sigmaUnit));
    }
  }

  /** Leaves in {@code product} half the variance's derivative by σP. */
  private void setVariance(float[] second) {
    addProduct(centreScale, scaleSlope, second, scale);
    multiply(sigma, scale, product);
    for (int i = 0; i < variance.length; i++) {
      variance[i] = measurement[i] + product[i] * product[i];
    }
    if (floored) {
      for (int i = 0; i < variance.length; i++) {
        product[i] *= Math.min(1, Math.max(0, STEEP * (variance[i] - floor[i])));
      }
      for (int i = 0; i < variance.length; i++) {
        variance[i] = Math.max(variance[i], floor[i]);
      }
    }
  }

  private void spread(float alpha, float beta) {
    for (int i = 0; i < work.length; i++) {
      work[i] = alpha * variance[i] + beta * residual[i] * residual[i];
    }
  }

  private void differentiateShared(double w, double nu, float[] pull, double[] byInputs) {
    double logExcess = 0;
    if (likelihood.degreesOfFreedom.inferred()) {
      divide((float) (1 + 1 / nu), work, variance, work);
      logExcess = Vectors.sumOfLogs(work);
    }
    multiply(pull, residual, work);
    double misfit = Vectors.sum(work, 0, work.length);
    likelihood.weight.addTo(byInputs, 0, IndependentNoise.byWeight(work.length, misfit, w));
    if (likelihood.degreesOfFreedom.inferred()) {
      likelihood.degreesOfFreedom.addTo(
          byInputs, 0, IndependentNoise.byDegreesOfFreedom(work.length, misfit, logExcess, nu));
    }
  }

  private void differentiateModelError(float[] pull, float[] bySecond, double[] byInputs) {
    float[] byProduct = product;
    for (int i = 0; i < byProduct.length; i++) {
      byProduct[i] *= (pull[i] * residual[i] - 1) / variance[i];
    }
    if (likelihood.hasSecond()) {
      multiply(byProduct, sigma, work);
      addProduct(pull, scaleSlope, work, bySecond);
    }
    if (likelihood.sigma.inferred()) {
      multiply(byProduct, scale, work);
      int[] runs = likelihood.sigmaRuns;
      for (int run = 1; run < runs.length; run++) {
        likelihood.addToSigma(
            byInputs, runs[run - 1], Vectors.sum(work, runs[run - 1], runs[run]) / sigmaUnit);
      }
    }
  }

  private static void subtract(float[] from, float[] a, float[] b, float[] into) {
    for (int i = 0; i < into.length; i++) {
      into[i] = from[i] - a[i] - b[i];
    }
  }

  private static void addProduct(float[] a, float[] b, float[] c, float[] into) {
    for (int i = 0; i < into.length; i++) {
      into[i] = a[i] + b[i] * c[i];
    }
  }

  private static void multiply(float[] a, float[] b, float[] into) {
    for (int i = 0; i < into.length; i++) {
      into[i] = a[i] * b[i];
    }
  }

  private static void divide(float factor, float[] a, float[] b, float[] into) {
    for (int i = 0; i < into.length; i++) {
      into[i] = factor * a[i] / b[i];
    }
  }
}
