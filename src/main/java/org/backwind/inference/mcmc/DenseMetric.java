package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.LaneProducts;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Panels;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.jspecify.annotations.Nullable;

/** M = L·Lᵀ in full, with S = L⁻ᵀ. */
final class DenseMetric implements Metric {
  private final Matrix factor;
  private final Matrix inverse;

  /** L⁻¹ with columns of length 1, laid out on first use in one precision or the other. */
  private @Nullable Panels<float[]> single;

  private @Nullable Panels<double[]> full;

  private DenseMetric(Matrix factor, Matrix inverse) {
    this.factor = factor;
    this.inverse = inverse;
  }

  static DenseMetric of(Matrix precision) {
    Matrix factor = factor(precision);
    Matrix inverse = factor.copy();
    Cholesky.invert(inverse);
    inverse.clearUpper();
    return new DenseMetric(factor, inverse);
  }

  /** A matrix that rounding has left singular gets the least relative ridge that lets it factor. */
  static Matrix factor(Matrix precision) {
    int n = precision.rows();
    Matrix factor = precision.copy();
    for (double ridge = 1e-15; !Cholesky.factor(factor); ridge *= 100) {
      factor.assign(ridge < 1e4 ? precision : Matrix.identity(n));
      for (int i = 0; i < n; i++) {
        factor.set(i, i, factor.get(i, i) * (1 + ridge));
      }
    }
    return factor;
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
  public synchronized Lanes lanes(Matrix scratch) {
    int n = dimension();
    double[] sd = Arrays.stream(variances()).map(Math::sqrt).toArray();
    if (single == null && full == null) {
      try (Matrix unit = inverse.copy()) {
        unit.scaleColumns(Arrays.stream(sd).map(s -> 1 / s).toArray());
        if (Vectors.dot(precisions(), variances()) < ROUGH_STIFFNESS) {
          single = Panels.inFloats(unit, 0);
        } else {
          full = Panels.inDoubles(unit);
        }
      }
    }
    int count = scratch.rows();
    LaneProducts unit =
        full != null
            ? LaneProducts.inDoubles(full, count)
            : LaneProducts.inFloats(Objects.requireNonNull(single), count);
    double[][] scaled = new double[count][n];
    return new Lanes(
        (from, to) -> {
          unit.pullBack(from, cleared(scaled));
          Vectors.multiplyEach(sd, scaled, to);
        },
        (from, to) -> {
          Vectors.multiplyEach(sd, from, scaled);
          unit.apply(scaled, to);
        });
  }

  private static double[][] cleared(double[][] lanes) {
    for (double[] lane : lanes) {
      Arrays.fill(lane, 0);
    }
    return lanes;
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
    return inverse.t().rowSquares();
  }

  @Override
  public void scale(double[] factors) {
    factor.scaleRows(Arrays.stream(factors).map(f -> 1 / f).toArray());
    inverse.scaleColumns(factors);
    single = null;
    full = null;
  }

  @Override
  public synchronized void close() {
    single = null;
    full = null;
    factor.close();
    inverse.close();
  }
}
