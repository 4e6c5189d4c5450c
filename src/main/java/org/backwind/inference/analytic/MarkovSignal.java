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

/**
 * The sum Σₛₜ Tₛₜ·Gₛ·Hₜᵀ over the tiles of a band, where T is the correlation of a Markov chain:
 * Tₛₜ = Tₛᵤ·Tᵤₜ for s ≤ u ≤ t. Two rows that share no slab then cost one product of a slab's width,
 * however many slabs each sees.
 *
 * <p>With Fᵤ = Σ Tᵤₛ·Hₛ over s ≤ u, and Eᵤ the same of G, the sum is Σᵤ (1 − T²ᵤ,ᵤ₊₁)·Eᵤ·Fᵤᵀ. For a
 * row whose last slab is e, the terms from e on add up to (Σₛ Tₑₛ·Gₛ)·Fₑᵀ.
 */
final class MarkovSignal {
  private static final int PANEL_ROWS = 512;

  /** Up to so many rows that share a slab, its cells are halved between the threads. */
  private static final int MOST_HALVED = 1500;

  private final Band band;
  private final Matrix chain;
  private final Tiles g;
  private final Tiles h;
  private final int count;

  /** At slab u, the rows before {@code ended[u]} have no more slabs to see. */
  private final int[] ended;

  /** Before slab u, the rows from {@code begun[u]} on have seen none. */
  private final int[] begun;

  MarkovSignal(Band band, Matrix chain, Tiles g, Tiles h) {
    this.band = band;
    this.chain = chain;
    this.g = g;
    this.h = h;
    count = chain.rows();
    ended = new int[count + 1];
    begun = new int[count + 1];
    ended[count] = band.order().length;
    for (int u = 0, v = count - 1; u < count; u++, v--) {
      begun[u + 1] = Math.max(begun[u], band.end()[u]);
      ended[v] = band.height(v) == 0 ? ended[v + 1] : Math.min(ended[v + 1], band.first()[v]);
    }
  }

  /** Whether T is that of a Markov chain, to rounding, as an exponential kernel in time is. */
  static boolean appliesTo(Matrix between) {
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

  /** Adds the sum to the lower triangle of a matrix. What lies above becomes undefined. */
  void addTo(Matrix sum, DoubleConsumer progress) {
    Workspace.run(
        () -> {
          Matrix f = addOverlapping(sum, done -> progress.accept(done / 2));
          int panels = Tiled.pieces(sum.rows(), PANEL_ROWS);
          Parallel.forEach(
              panels,
              task -> {
                progress.accept(1 - Math.pow(1 - (double) task / panels, 2) / 2);
                int from = (panels - 1 - task) * PANEL_ROWS;
                Workspace.run(
                    () -> addApart(from, Math.min(sum.rows(), from + PANEL_ROWS), f, sum));
              });
        });
  }

  /** Adds the pairs of rows that share a slab, and returns each row's F at its last slab. */
  private Matrix addOverlapping(Matrix sum, DoubleConsumer progress) {
    int width = band.slabs().width();
    Matrix f = Matrix.zeros(sum.rows(), width);
    Matrix e = g == h ? f : Matrix.zeros(sum.rows(), width);
    int most = IntStream.range(0, count).map(u -> begun[u + 1] - ended[u]).max().orElseThrow();
    Matrix mixed = Matrix.zeros(most, width);
    // One slab's products are too small to cut into tiles, so each half of the cells sums its own.
    int halves = width > 1 && most <= MOST_HALVED ? 2 : 1;
    Matrix second = Matrix.zeros(halves == 2 ? most : 0, halves == 2 ? most : 0);
    for (int slab = 0; slab < count; slab++) {
      progress.accept((double) slab / count);
      int u = slab;
      int size = begun[u + 1] - ended[u];
      Matrix block = sum.block(ended[u], begun[u + 1], ended[u], begun[u + 1]);
      Parallel.forEach(
          halves,
          half -> {
            int from = half * width / halves;
            int to = (half + 1) * width / halves;
            Matrix ownF = f.columns(from, to);
            Matrix ownE = e == f ? ownF : e.columns(from, to);
            advance(ownF, h.cells(from, to), u);
            if (e != f) {
              advance(ownE, g.cells(from, to), u);
            }
            Matrix target = half == 0 ? block : second.block(0, size, 0, size);
            addAt(u, g.cells(from, to), ownE, ownF, mixed.block(0, size, from, to), target);
          });
      if (halves == 2) {
        Blas.axpy(1, second.block(0, size, 0, size), block);
        second.block(0, size, 0, size).clear();
      }
    }
    return f;
  }

  /** Adds slab u's terms to the block of the rows that have begun there and not ended. */
  private void addAt(int u, Tiles tiles, Matrix e, Matrix f, Matrix mixed, Matrix block) {
    int first = ended[u];
    int going = ended[u + 1];
    int end = begun[u + 1];
    if (going < end) {
      Matrix left = e.rows(going, end);
      Tiled.gemmLower(
          1 - Math.pow(chain.get(u + 1, u), 2),
          left,
          e == f ? left : f.rows(going, end),
          1,
          block.block(going - first, end - first, going - first, end - first));
    }
    if (first < going) {
      // Eᵤ holds the terms of Σₛ Tᵤₛ·Gₛ up to u.
      double[] later = chain.getRow(u);
      Arrays.fill(later, 0, u + 1, 0);
      mixed.assign(e.rows(first, end));
      tiles.addSum(later, first, mixed);
      Tiled.gemm(1, mixed, f.rows(first, going).t(), 1, block.columns(0, going - first));
    }
  }

  /** Fᵤ = Tᵤ,ᵤ₋₁·Fᵤ₋₁ + Hᵤ, for the rows that have not ended. */
  private void advance(Matrix running, Tiles tiles, int u) {
    if (ended[u] < begun[u]) {
      running.rows(ended[u], begun[u]).scale(chain.get(u, u - 1));
    }
    int first = band.first()[u];
    int end = band.end()[u];
    Blas.axpy(1, tiles.tile(u, first, end), running.rows(first, end));
  }

  /**
   * Adds the pairs of one of the rows {@code [from, to)}, which begins at slab a, and a row that
   * ends at e < a: Tₐₑ·(Σₛ Tₐₛ·Gₛ)·Fₑᵀ.
   */
  private void addApart(int from, int to, Matrix f, Matrix sum) {
    int[] beginnings =
        IntStream.range(0, count)
            .filter(a -> Math.max(from, begun[a]) < Math.min(to, begun[a + 1]))
            .toArray();
    int reach = ended[beginnings[beginnings.length - 1]];
    if (reach == 0) {
      return;
    }
    Matrix mixed = Matrix.zeros(to - from, f.columns());
    for (int a : beginnings) {
      int top = Math.max(from, begun[a]);
      g.addSum(chain.getRow(a), top, mixed.rows(top - from, Math.min(to, begun[a + 1]) - from));
    }
    Matrix product = Tiled.product(mixed, f.rows(0, reach).t());
    double[] decay = new double[reach];
    for (int a : beginnings) {
      for (int e = 0; e < a; e++) {
        Arrays.fill(decay, ended[e], ended[e + 1], chain.get(a, e));
      }
      int top = Math.max(from, begun[a]);
      int bottom = Math.min(to, begun[a + 1]);
      Matrix own = product.block(top - from, bottom - from, 0, ended[a]);
      own.scaleColumns(decay);
      Blas.axpy(1, own, sum.block(top, bottom, 0, ended[a]));
    }
  }
}
