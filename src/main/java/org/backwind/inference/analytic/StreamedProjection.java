package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.function.DoubleConsumer;
import java.util.stream.IntStream;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Products;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;

/**
 * Works through a few rows at a time, so its memory does not grow with m × n. It suits a sparse J.
 */
final class StreamedProjection implements Projection {
  private static final int BLOCK_VALUES = 1 << 24;

  private final Stack readings;
  private final BlockPrior prior;

  /** It answers for the pairs of rows that hold at least one of these, which ascend. */
  private final int[] rows;

  StreamedProjection(Stack readings, BlockPrior whole, int[] elements) {
    this(
        IntStream.range(0, readings.size()).toArray(),
        readings,
        whole.without(
            IntStream.range(0, whole.size())
                .filter(j -> Arrays.binarySearch(elements, j) < 0)
                .toArray()));
  }

  private StreamedProjection(int[] rows, Stack readings, BlockPrior prior) {
    this.rows = rows;
    this.readings = readings;
    this.prior = prior;
  }

  /** What is missing from a projection that leaves out these rows. */
  StreamedProjection only(int[] some) {
    return new StreamedProjection(some, readings, prior);
  }

  double flops() {
    double m = readings.size();
    double perElement = prior.flops() + 8 * Products.SPARSE_PENALTY;
    double product = Math.min(Products.SPARSE_PENALTY * readings.entries(), m * prior.size());
    return 2.0 * rows.length * ((everyRow() ? 2.0 : 3.0) * prior.size() * perElement + 3 * product);
  }

  private boolean everyRow() {
    return rows.length == readings.size();
  }

  @Override
  public void addSignalCovariance(Matrix sum, DoubleConsumer progress) {
    byRows(
        (from, to) -> {
          Matrix covariances = readings.times(withPrior(units(from, to)));
          for (int k = from; k < to; k++) {
            int i = rows[k];
            Blas.axpy(
                1,
                covariances.block(k - from, k - from + 1, 0, i + 1),
                sum.block(i, i + 1, 0, i + 1));
            for (int j = i + 1; !everyRow() && j < sum.rows(); j++) {
              if (Arrays.binarySearch(rows, j) < 0) {
                sum.add(j, i, covariances.get(k - from, j));
              }
            }
          }
        },
        progress);
  }

  @Override
  public void addExplainedVariance(Matrix precision, double[] sum, DoubleConsumer progress) {
    if (everyRow()) {
      addSquares(precision, sum, progress);
      return;
    }
    // A pair with just one of the rows is met only once, and stands for its mirror image too.
    double[] times = new double[readings.size()];
    Arrays.setAll(times, j -> Arrays.binarySearch(rows, j) < 0 ? 2 : 1);
    byRows(
        (from, to) -> {
          Matrix units = units(from, to);
          Matrix weights = Tiled.product(units, precision);
          weights.scaleColumns(times);
          Vectors.addScaled(1, withPrior(units).t().rowProducts(withPrior(weights).t()), sum);
        },
        progress);
  }

  /** With P = U·Uᵀ, it sums the squares in the columns of Uᵀ·J·B. */
  private void addSquares(Matrix precision, double[] sum, DoubleConsumer progress) {
    try (Matrix root = precision.copy()) {
      if (!Cholesky.factor(root)) {
        throw new IllegalStateException(
            "the inverse of a well-conditioned covariance has no factor");
      }
      byRows(
          (from, to) ->
              Vectors.addScaled(1, withPrior(root.t().rows(from, to).copy()).t().rowSquares(), sum),
          progress);
    }
  }

  private Matrix units(int from, int to) {
    return Matrix.of(SparseMatrix.selector(Arrays.copyOfRange(rows, from, to), readings.size()));
  }

  /** W·J·B. */
  private Matrix withPrior(Matrix weights) {
    Matrix image = readings.transposeTimes(weights);
    prior.multiply(image);
    return image;
  }

  private void byRows(Parallel.RangeTask task, DoubleConsumer progress) {
    int height = Math.max(8, Math.min(512, BLOCK_VALUES / prior.size()));
    for (int first = 0; first < rows.length; first += height) {
      int from = first;
      Workspace.run(() -> task.run(from, Math.min(rows.length, from + height)));
      progress.accept((double) from / rows.length);
    }
  }
}
