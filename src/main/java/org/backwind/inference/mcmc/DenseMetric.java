package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.List;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;

/** M = L·Lᵀ in full, with S = L⁻ᵀ. */
final class DenseMetric implements Metric {
  private final Matrix factor;
  private final Matrix inverse;

  private DenseMetric(Matrix factor, Matrix inverse) {
    this.factor = factor;
    this.inverse = inverse;
  }

  /** A matrix that rounding has left singular gets the least relative ridge that lets it factor. */
  static DenseMetric of(Matrix precision) {
    int n = precision.rows();
    Matrix factor = precision.copy();
    for (double ridge = 1e-15; !Cholesky.factor(factor); ridge *= 100) {
      factor.assign(ridge < 1e4 ? precision : Matrix.identity(n));
      for (int i = 0; i < n; i++) {
        factor.set(i, i, factor.get(i, i) * (1 + ridge));
      }
    }
    factor.clearUpper();
    Matrix inverse = factor.copy();
    Cholesky.invert(inverse);
    inverse.clearUpper();
    return new DenseMetric(factor, inverse);
  }

  /** The mean of some precisions, which it takes over; the first of them, unless they are dense. */
  static Metric mean(List<Metric> metrics) {
    Metric first = metrics.get(0);
    if (metrics.size() == 1 || !(first instanceof DenseMetric)) {
      return first;
    }
    try (Matrix sum = Matrix.zeros(first.dimension(), first.dimension())) {
      for (Metric metric : metrics) {
        Tiled.syrk(1.0 / metrics.size(), ((DenseMetric) metric).factor, 1, sum);
        metric.close();
      }
      return of(sum);
    }
  }

  @Override
  public int dimension() {
    return factor.rows();
  }

  @Override
  public void colour(Matrix rows) {
    Blas.trmm(inverse.t(), rows.t());
  }

  @Override
  public void pull(Matrix rows) {
    Blas.trmm(inverse, rows.t());
  }

  @Override
  public void whiten(Matrix rows) {
    Blas.trmm(factor.t(), rows.t());
  }

  @Override
  public double logVolume() {
    return -Cholesky.logDeterminant(factor) / 2;
  }

  @Override
  public double[] precisions() {
    return factor.rowSquares();
  }

  @Override
  public double[] variances() {
    try (Matrix transposed = inverse.t().copy()) {
      return transposed.rowSquares();
    }
  }

  @Override
  public void scale(double[] factors) {
    factor.scaleRows(Arrays.stream(factors).map(f -> 1 / f).toArray());
    inverse.scaleColumns(factors);
  }

  @Override
  public void close() {
    factor.close();
    inverse.close();
  }
}
