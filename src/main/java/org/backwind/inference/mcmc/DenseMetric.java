package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Panels;
import org.backwind.linalg.Tiled;

/** M = L·Lᵀ in full, with S = L⁻ᵀ. */
final class DenseMetric implements Metric {
  /** The ratio of marginal to conditional variance up to which floats keep enough digits of S. */
  private static final double FLOAT_COLLINEARITY = 1e5;

  private final Matrix factor;
  private final Matrix inverse;

  /** L⁻¹ and its transpose, laid out on first use. */
  private final List<Panels<?, ?>> panels = new ArrayList<>();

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

  /** Rounding S changes only the path: the leapfrog map stays reversible and keeps volume. */
  @Override
  public synchronized Lanes lanes(Matrix scratch) {
    if (panels.isEmpty()) {
      double[] precisions = precisions();
      double[] variances = variances();
      boolean floats =
          IntStream.range(0, dimension())
              .allMatch(
                  i ->
                      precisions[i] * variances[i] < FLOAT_COLLINEARITY
                          && variances[i] > 1e-30
                          && variances[i] < 1e30);
      for (Matrix matrix : List.of(inverse, inverse.t())) {
        panels.add(floats ? Panels.inFloats(matrix) : Panels.inDoubles(matrix));
      }
    }
    Panels.Multiplier colour = panels.get(0).multiplier(scratch.rows());
    Panels.Multiplier pull = panels.get(1).multiplier(scratch.rows());
    return new Lanes(
        (from, to) -> colour.multiply(from, 0, to, 0), (from, to) -> pull.multiply(from, 0, to, 0));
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
    panels.forEach(Panels::close);
  }
}
