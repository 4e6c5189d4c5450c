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
import org.backwind.linalg.Workspace;

/**
 * Works through a few rows at a time, so its memory does not grow with m × n. It suits a sparse J.
 */
final class StreamedProjection implements Projection {
  private static final int BLOCK_VALUES = 1 << 24;

  private final Stack readings;
  private final BlockPrior prior;
  private final int height;

  StreamedProjection(Stack readings, BlockPrior whole, int[] elements) {
    this.readings = readings;
    prior =
        whole.without(
            IntStream.range(0, whole.size())
                .filter(j -> Arrays.binarySearch(elements, j) < 0)
                .toArray());
    height = Math.max(8, Math.min(512, BLOCK_VALUES / whole.size()));
  }

  double flops() {
    double m = readings.size();
    double perElement = prior.flops() + 8 * Products.SPARSE_PENALTY;
    double product = Math.min(Products.SPARSE_PENALTY * readings.entries(), m * prior.size());
    return 2 * m * (2 * prior.size() * perElement + 3 * product);
  }

  @Override
  public void addSignalCovariance(Matrix sum, DoubleConsumer progress) {
    byRows(
        (from, to) -> {
          int[] rows = IntStream.range(from, to).toArray();
          Matrix slopes =
              readings.transposeTimes(Matrix.of(SparseMatrix.selector(rows, sum.rows())));
          prior.multiply(slopes);
          Blas.axpy(1, readings.times(slopes), sum.rows(from, to));
        },
        progress);
  }

  /** With P = U·Uᵀ, it sums the squares in the columns of Uᵀ·J·B. */
  @Override
  public void addExplainedVariance(Matrix precision, double[] sum, DoubleConsumer progress) {
    try (Matrix root = precision.copy()) {
      if (!Cholesky.factor(root)) {
        throw new IllegalStateException(
            "the inverse of a well-conditioned covariance has no factor");
      }
      byRows(
          (from, to) -> {
            Matrix image = readings.transposeTimes(root.t().rows(from, to).copy());
            prior.multiply(image);
            double[] squares = image.t().rowSquares();
            Arrays.setAll(sum, j -> sum[j] + squares[j]);
          },
          progress);
    }
  }

  private void byRows(Parallel.RangeTask task, DoubleConsumer progress) {
    int m = readings.size();
    for (int first = 0; first < m; first += height) {
      int from = first;
      Workspace.run(() -> task.run(from, Math.min(m, from + height)));
      progress.accept((double) from / m);
    }
  }
}
