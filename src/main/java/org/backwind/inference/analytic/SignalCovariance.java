package org.backwind.inference.analytic;

import java.util.List;
import java.util.function.DoubleConsumer;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.jspecify.annotations.Nullable;

/** The factor of S = J·B·Jᵀ + R, where B leaves out a few elements. */
final class SignalCovariance implements AutoCloseable {
  private final Stack readings;
  private final int[] few;
  private final BlockPrior many;
  private final Matrix factor;
  private final double condition;
  private @Nullable List<Projection> projections;

  /** Computes the factor, unless it is given. */
  SignalCovariance(
      Stack readings,
      BlockPrior prior,
      int[] few,
      @Nullable Matrix known,
      DoubleConsumer progress) {
    this.readings = readings;
    this.few = few;
    many = prior.without(few);
    factor = known != null ? known : Matrix.zeros(readings.size(), readings.size());
    if (known == null) {
      readings.forEachCovariance(factor::set);
      projections().forEach(projection -> projection.addSignalCovariance(factor, progress));
    }
    condition =
        known != null || Cholesky.factor(factor)
            ? Cholesky.condition(factor)
            : Double.POSITIVE_INFINITY;
  }

  Stack readings() {
    return readings;
  }

  int[] few() {
    return few;
  }

  Matrix factor() {
    return factor;
  }

  double condition() {
    return condition;
  }

  /** The diagonal of B·Jᵀ·P·J·B. It frees the projections, which nothing else needs. */
  double[] explainedVariance(Matrix precision, DoubleConsumer progress) {
    double[] sum = new double[many.size()];
    try {
      projections()
          .forEach(projection -> projection.addExplainedVariance(precision, sum, progress));
    } finally {
      freeProjections();
    }
    return sum;
  }

  @Override
  public void close() {
    freeProjections();
    factor.close();
  }

  private List<Projection> projections() {
    if (projections == null) {
      projections = readings.size() == 0 ? List.of() : Projection.of(readings, many);
    }
    return projections;
  }

  private void freeProjections() {
    if (projections != null) {
      projections.forEach(Projection::close);
      projections = null;
    }
  }
}
