package org.backwind.model.error;

import java.util.Arrays;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.Tiled;
import org.jspecify.annotations.Nullable;

/** A full measurement covariance plus any model error. It is refactored only when that changes. */
final class DenseErrors extends ErrorCovariance {
  private final Matrix measurement;
  private final Matrix factor;
  private final Matrix inverse;
  private final Matrix vector;
  private final boolean hasModelError;
  private boolean factored;
  private boolean inverted;
  private double logDeterminant;

  DenseErrors(
      MatrixSource covariance, int[] rows, boolean hasModelError, @Nullable Timeline timeline) {
    super(rows.length, timeline);
    this.hasModelError = hasModelError;
    double[] row = new double[size()];
    vector = Matrix.zeros(1, size());
    factor = Matrix.zeros(size(), size());
    inverse = hasModelError ? Matrix.zeros(size(), size()) : Matrix.zeros(0, 0);
    measurement = Matrix.zeros(size(), size());
    double[] whole = new double[covariance.columns()];
    for (int i = 0; i < size(); i++) {
      covariance.read(rows[i], 1, whole);
      Arrays.setAll(row, j -> whole[rows[j]]);
      measurement.putRow(i, row);
    }
  }

  @Override
  boolean factor(boolean newVariance, boolean newTimescale) {
    if (factored && !newVariance && !newTimescale) {
      return true;
    }
    forEachEntry(factor::set);
    inverted = false;
    factored = Cholesky.factor(factor);
    logDeterminant = Cholesky.logDeterminant(factor);
    return factored;
  }

  @Override
  public double logDeterminant() {
    return logDeterminant;
  }

  @Override
  double measurement(int i, int j) {
    return measurement.get(i, j);
  }

  @Override
  public double innovationSd(int i) {
    return factor.get(i, i);
  }

  @Override
  public void whiten(double[] x) {
    Blas.trsm(factor, column(x));
    vector.getRow(0, x);
  }

  @Override
  public void whiten(Matrix x) {
    Tiled.trsm(factor, x);
  }

  @Override
  public void solve(double[] x) {
    Blas.trsm(factor, column(x));
    Blas.trsm(factor.t(), vector.t());
    vector.getRow(0, x);
  }

  @Override
  public void solve(Matrix x) {
    Cholesky.solve(factor, x);
  }

  @Override
  public void colour(double[] x) {
    Blas.trmm(factor, column(x));
    vector.getRow(0, x);
  }

  @Override
  public double[] inverseDiagonal() {
    try (Matrix inverseFactor = factor.copy()) {
      Cholesky.invert(inverseFactor);
      return inverseFactor.t().rowSquares();
    }
  }

  @Override
  public double misfit(double[] residual) {
    Blas.trsm(factor, column(residual));
    return Blas.dot(vector, 0, vector, 0);
  }

  /** The derivative by R is ½(weight·α·αᵀ − R⁻¹), with α = R⁻¹·r. */
  @Override
  double differentiate(double[] residual, double weight, Gradient gradient) {
    double misfit = misfit(residual);
    double[] alpha = gradient.byResidual;
    Blas.trsm(factor.t(), vector.t());
    vector.getRow(0, alpha);
    gradient.byTimescale = 0;
    Arrays.fill(gradient.byModelVariance, 0);
    if (hasModelError) {
      differentiateModelError(alpha, weight, gradient);
    }
    for (int i = 0; i < size(); i++) {
      alpha[i] *= -weight;
    }
    return misfit;
  }

  private void differentiateModelError(double[] alpha, double weight, Gradient gradient) {
    if (!inverted) {
      inverse.assign(factor);
      Cholesky.invertProduct(inverse);
      inverted = true;
    }
    chain((i, j) -> 0.5 * (weight * alpha[i] * alpha[j] - inverse.get(i, j)), gradient);
  }

  private Matrix column(double[] x) {
    vector.putRow(0, x);
    return vector.t();
  }
}
