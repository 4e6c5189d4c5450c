package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.function.DoubleConsumer;
import java.util.stream.IntStream;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Linalg;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;
import org.backwind.model.gaussian.Kronecker;
import org.jspecify.annotations.Nullable;

/**
 * Holds the {@link Band} of J·D as one dense tile Hₜ for each slab, and Gₜ = Hₜ·K, where the prior
 * correlation is T ⊗ K. A dense J is the case of a single slab.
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

  /** All the tiles, one above the other. */
  private final Matrix plain;

  private final Matrix correlated;
  private final int[] top;

  BandedProjection(Stack readings, BlockPrior prior, Band band) {
    this.band = band;
    this.prior = prior;
    count = band.slabs().count();
    width = band.slabs().width();
    outer = band.slabs().outer();
    markov = outer != null && isMarkov(outer);
    top = new int[count + 1];
    for (int t = 0; t < count; t++) {
      top[t + 1] = top[t] + band.height(t);
    }
    plain = Matrix.zeros(top[count], width);
    fill(readings);
    Kronecker inner = band.slabs().inner();
    correlated = inner == null ? plain : plain.copy();
    if (inner != null) {
      inner.apply(correlated);
    }
  }

  private void fill(Stack readings) {
    int[] place = new int[readings.size()];
    for (int k = 0; k < band.order().length; k++) {
      place[band.order()[k]] = k;
    }
    int[] slab = band.slabs().slab();
    int[] cell = band.slabs().cell();
    readings.forEachRow(
        (i, row, constant) -> {
          for (int entry = 0; entry < row.size(); entry++) {
            int j = row.column(entry);
            int t = slab[j];
            if (t >= 0) {
              plain.set(
                  top[t] + place[i] - band.first()[t], cell[j], row.value(entry) * prior.sd(j));
            }
          }
        });
  }

  /** J·B·Jᵀ = Σₜ (Σₛ Tₜₛ·Gₛ)·Hₜᵀ, by panels of its rows, the longest first. */
  @Override
  public void addSignalCovariance(Matrix sum, DoubleConsumer progress) {
    int[] order = band.order();
    try (Matrix sorted = Matrix.zeros(order.length, order.length)) {
      int panels = (order.length + PANEL_ROWS - 1) / PANEL_ROWS;
      Parallel.forEach(
          panels,
          task -> {
            progress.accept(1 - Math.pow(1 - (double) task / panels, 2));
            int from = (panels - 1 - task) * PANEL_ROWS;
            addPanel(from, Math.min(order.length, from + PANEL_ROWS), sorted);
          });
      double[] row = new double[order.length];
      for (int a = 0; a < order.length; a++) {
        sorted.getRow(a, row);
        for (int b = 0; b <= a; b++) {
          sum.add(Math.max(order[a], order[b]), Math.min(order[a], order[b]), row[b]);
        }
      }
    }
  }

  private void addPanel(int from, int to, Matrix sorted) {
    try (Matrix mixed = Matrix.zeros(outer == null ? 0 : to - from, width)) {
      int done = outer != null && markov ? addEarlierSlabs(outer, from, to, mixed, sorted) : 0;
      for (int t = done; t < count; t++) {
        Parallel.checkCancelled();
        int left = band.first()[t];
        int right = Math.min(band.end()[t], to);
        int upper = Math.max(from, left);
        if (outer == null && upper < right) {
          Matrix target = sorted.block(upper, right, left, right);
          Tiled.gemm(
              1, tile(correlated, t, upper, right), tile(plain, t, left, right).t(), 1, target);
        } else if (outer != null && left < right && mix(outer.getRow(t), correlated, from, mixed)) {
          Blas.gemm(
              1, mixed, tile(plain, t, left, right).t(), 1, sorted.block(from, to, left, right));
        }
      }
    }
  }

  /**
   * If a is the first slab that a panel sees, Tₜₛ = Tₜₐ·Tₐₛ for every t ≤ a, so all those slabs
   * take one product: (Σₛ Tₐₛ·Gₛ)·(Σₜ Tₜₐ·Hₜ)ᵀ. Returns the number of slabs that are done.
   */
  private int addEarlierSlabs(Matrix between, int from, int to, Matrix mixed, Matrix sorted) {
    int a =
        IntStream.range(0, count)
            .filter(t -> band.end()[t] > from && band.first()[t] < to)
            .findFirst()
            .orElseThrow();
    double[] weights = between.getRow(a);
    mix(weights, correlated, from, mixed);
    Arrays.fill(weights, a + 1, count, 0);
    try (Matrix buffer = Matrix.zeros(Math.min(to, PANEL_ROWS), width)) {
      for (int left = 0; left < to; left += PANEL_ROWS) {
        Parallel.checkCancelled();
        Matrix earlier = buffer.rows(0, Math.min(PANEL_ROWS, to - left));
        if (mix(weights, plain, left, earlier)) {
          Blas.gemm(1, mixed, earlier.t(), 1, sorted.block(from, to, left, left + earlier.rows()));
        }
      }
    }
    return a + 1;
  }

  /** Whether T is that of a Markov chain, to rounding, as an exponential kernel in time is. */
  private static boolean isMarkov(Matrix between) {
    for (int u = 2; u < between.rows(); u++) {
      for (int s = 0; s < u - 1; s++) {
        if (Math.abs(between.get(u, s) - between.get(u, u - 1) * between.get(u - 1, s))
            > 4 * Linalg.EPSILON) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Fills a matrix with rows of a weighted sum of the tiles, and returns whether any term reaches
   * them.
   */
  private boolean mix(double[] weights, Matrix tiles, int from, Matrix into) {
    boolean any = false;
    for (int s = 0; s < count; s++) {
      int upper = Math.max(from, band.first()[s]);
      int lower = Math.min(from + into.rows(), band.end()[s]);
      if (upper < lower && weights[s] != 0) {
        if (!any) {
          into.clear();
        }
        any = true;
        Blas.axpy(weights[s], tile(tiles, s, upper, lower), into.rows(upper - from, lower - from));
      }
    }
    return any;
  }

  /**
   * For cell c of slab τ it is Σₛₜ T_τs·T_τt·Nₛₜ[c], where Nₛₜ[c] = Gₛ[:, c]ᵀ·P·Gₜ[:, c]. That
   * takes one product with P for each tile, not one for each of the m × n values of J·B. By
   * symmetry, twice the lower triangle of P serves, with its diagonal halved.
   */
  @Override
  public void addExplainedVariance(Matrix precision, double[] sum, DoubleConsumer progress) {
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
                    explainStrip(half, correlated.columns(from, to), explained.columns(from, to)));
          });
      int[] slab = band.slabs().slab();
      for (int j = 0; j < sum.length; j++) {
        if (slab[j] >= 0) {
          sum[j] += 2 * prior.sd(j) * prior.sd(j) * explained.get(slab[j], band.slabs().cell()[j]);
        }
      }
    }
  }

  private void explainStrip(Matrix half, Matrix tiles, Matrix explained) {
    int rows = half.rows();
    Matrix product = Matrix.zeros(rows, tiles.columns());
    Matrix pairs = Matrix.zeros(count, tiles.columns());
    Matrix mixed = Matrix.zeros(count, tiles.columns());
    for (int t = 0; t < count; t++) {
      Parallel.checkCancelled();
      int first = band.first()[t];
      int end = band.end()[t];
      Matrix tile = tile(tiles, t, first, end);
      product.rows(first, end).assign(tile);
      Blas.trmm(half.block(first, end, first, end), product.rows(first, end));
      if (outer == null) {
        explained.putRow(t, tile.t().rowProducts(product.rows(first, end).t()));
      } else if (first < end) {
        Blas.gemm(1, half.block(end, rows, first, end), tile, 0, product.rows(end, rows));
        for (int s = 0; s < count; s++) {
          int upper = Math.min(band.end()[s], Math.max(first, band.first()[s]));
          Matrix seen = product.rows(upper, band.end()[s]);
          pairs.putRow(s, tile(tiles, s, upper, band.end()[s]).t().rowProducts(seen.t()));
        }
        Blas.gemm(1, outer, pairs, 0, mixed);
        for (int tau = 0; tau < count; tau++) {
          Blas.axpy(outer.get(tau, t), mixed, tau, explained, tau);
        }
      }
    }
  }

  /** The sorted rows {@code [from, to)} of slab t. */
  private Matrix tile(Matrix tiles, int t, int from, int to) {
    int shift = top[t] - band.first()[t];
    return tiles.rows(from + shift, to + shift);
  }

  @Override
  public void close() {
    plain.close();
    correlated.close();
  }
}
