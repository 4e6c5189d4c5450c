package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.function.Supplier;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.Workspace;

/**
 * The exact moments of a vector that is affine in the variables. Each is computed when it is first
 * asked for, and is NaN where it does not exist. Callers do not write to them.
 */
public final class Moments {
  /** For this few elements, the sds cost as much as their whole covariance. */
  private static final int FEW = 256;

  private final Supplier<double[]> mean;
  private final Supplier<double[]> sd;
  private final Supplier<Matrix> covariance;

  /** The leading {@code width} columns of {@code slope} multiply the innovations. */
  Moments(Supplier<double[]> mean, MatrixSource slope, int width, Spread spread) {
    this.mean = Workspace.lazy(mean);
    covariance =
        Workspace.lazy(
            () -> Workspace.keeping(() -> spread.covariance(Matrix.of(slope).columns(0, width))));
    sd =
        Workspace.lazy(
            () ->
                Arrays.stream(variance(slope, width, spread))
                    .map(v -> Math.sqrt(Math.max(0, v)))
                    .toArray());
  }

  public double[] mean() {
    return mean.get();
  }

  public double[] sd() {
    return sd.get();
  }

  public Matrix covariance() {
    return covariance.get();
  }

  private double[] variance(MatrixSource slope, int width, Spread spread) {
    double[] quick =
        slope instanceof SparseMatrix sparse ? Variances.fromMarginals(sparse, spread) : null;
    if (quick != null) {
      return quick;
    }
    return slope.rows() <= FEW ? covariance().diagonal() : Variances.streamed(slope, width, spread);
  }
}
