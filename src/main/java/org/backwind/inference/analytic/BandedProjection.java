package org.backwind.inference.analytic;

import java.util.function.DoubleConsumer;
import java.util.stream.IntStream;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;
import org.backwind.model.gaussian.Kronecker;
import org.jspecify.annotations.Nullable;

/**
 * Holds the {@link Band} of J·D as one dense tile Hₜ for each slab, where the prior correlation is
 * T ⊗ K. Both products need Gₜ = Hₜ·K. With K = L·Lᵀ, the first needs only Hₜ·L, which is half the
 * work. A dense J is the case of a single slab.
 */
final class BandedProjection implements Projection {
  private static final int PANEL_ROWS = 256;
  private static final int STRIP_COLUMNS = 512;

  private final Band band;
  private final BlockPrior prior;
  private final int count;
  private final int width;
  private final @Nullable Matrix outer;
  private final boolean markov;

  /** H, then perhaps H·L, and at last G. */
  private final Tiles tiles;

  /** L, if the tiles have been multiplied by it. */
  private @Nullable Kronecker root;

  private boolean correlated;

  BandedProjection(Stack readings, BlockPrior prior, Band band) {
    this.band = band;
    this.prior = prior;
    count = band.slabs().count();
    width = band.slabs().width();
    outer = band.slabs().outer();
    markov = outer != null && MarkovSignal.appliesTo(outer);
    tiles = Tiles.of(readings, prior, band);
    correlated = band.slabs().block() == null;
  }

  @Override
  public void addSignalCovariance(Matrix sum, DoubleConsumer progress) {
    root = band.slabs().innerTriangle(tiles.all().rows());
    if (root != null) {
      root.applyTransposed(tiles.all());
    }
    if (root != null || correlated) {
      addProducts(tiles, sum, progress);
    } else {
      try (Tiles plain = tiles.copy()) {
        correlate();
        addProducts(plain, sum, progress);
      }
    }
  }

  private void correlate() {
    if (!correlated) {
      (root != null ? root : band.slabs().inner()).apply(tiles.all());
      correlated = true;
    }
  }

  /** Adds Σₜ (Σₛ Tₜₛ·tilesₛ)·otherₜᵀ, with the rows in their own order again. */
  private void addProducts(Tiles other, Matrix sum, DoubleConsumer progress) {
    int[] order = band.order();
    if (IntStream.range(0, order.length).allMatch(k -> order[k] == k)) {
      addSorted(other, sum.block(0, order.length, 0, order.length), progress);
      return;
    }
    try (Matrix sorted = Matrix.zeros(order.length, order.length)) {
      addSorted(other, sorted, progress);
      Parallel.forRanges(
          order.length,
          PANEL_ROWS,
          (from, to) -> {
            double[] row = new double[order.length];
            for (int a = from; a < to; a++) {
              sorted.getRow(a, row);
              for (int b = 0; b <= a; b++) {
                sum.add(Math.max(order[a], order[b]), Math.min(order[a], order[b]), row[b]);
              }
            }
          });
    }
  }

  private void addSorted(Tiles other, Matrix sorted, DoubleConsumer progress) {
    if (outer != null && markov) {
      new MarkovSignal(band, outer, tiles, other).addTo(sorted, progress);
      return;
    }
    // The longest panels go first, so that the threads finish together.
    int panels = Tiled.pieces(sorted.rows(), PANEL_ROWS);
    Parallel.forEach(
        panels,
        task -> {
          progress.accept(1 - Math.pow(1 - (double) task / panels, 2));
          int from = (panels - 1 - task) * PANEL_ROWS;
          addPanel(other, from, Math.min(sorted.rows(), from + PANEL_ROWS), sorted);
        });
  }

  private void addPanel(Tiles other, int from, int to, Matrix sorted) {
    try (Matrix mixed = Matrix.zeros(outer == null ? 0 : to - from, width)) {
      for (int t = 0; t < count; t++) {
        Parallel.checkCancelled();
        int left = band.first()[t];
        int right = Math.min(band.end()[t], to);
        int upper = Math.max(from, left);
        if (outer == null && upper < right) {
          Matrix target = sorted.block(upper, right, left, right);
          Tiled.gemm(1, tiles.tile(t, upper, right), other.tile(t, left, right).t(), 1, target);
        } else if (outer != null && left < right && tiles.addSum(outer.getRow(t), from, mixed)) {
          Blas.gemm(
              1, mixed, other.tile(t, left, right).t(), 1, sorted.block(from, to, left, right));
          mixed.clear();
        }
      }
    }
  }

  @Override
  public void addExplainedVariance(Matrix precision, double[] sum, DoubleConsumer progress) {
    correlate();
    int[] order = band.order();
    try (Matrix half = Matrix.zeros(order.length, order.length);
        Matrix explained = Matrix.zeros(count, width)) {
      Parallel.forRanges(
          order.length,
          PANEL_ROWS,
          (from, to) -> {
            double[] whole = new double[precision.columns()];
            double[] row = new double[order.length];
            for (int a = from; a < to; a++) {
              precision.getRow(order[a], whole);
              for (int b = 0; b <= a; b++) {
                row[b] = b == a ? whole[order[b]] / 2 : whole[order[b]];
              }
              half.putRow(a, row);
            }
          });
      Parallel.forRanges(
          width,
          Tiled.even(width, 2 * Tiled.pieces(width, 2 * STRIP_COLUMNS)),
          (from, to) -> {
            progress.accept((double) from / width);
            Workspace.run(
                () ->
                    new BandVariance(band, outer, markov, tiles.cells(from, to))
                        .write(half, explained.columns(from, to)));
          });
      int[] slab = band.slabs().slab();
      for (int j = 0; j < sum.length; j++) {
        if (slab[j] >= 0) {
          sum[j] += 2 * prior.sd(j) * prior.sd(j) * explained.get(slab[j], band.slabs().cell()[j]);
        }
      }
    }
  }

  @Override
  public void close() {
    tiles.close();
  }
}
