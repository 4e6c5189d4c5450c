package org.backwind.inference.analytic;

import java.util.Arrays;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Vectors;
import org.jspecify.annotations.Nullable;

/**
 * The diagonal of B·Jᵀ·P·J·B, before the sds, for some cells of a band. For cell c of slab τ it is
 * Σₛₜ T_τs·T_τt·Nₛₜ[c], where Nₛₜ[c] = Gₛ[:, c]ᵀ·P·Gₜ[:, c]. That takes one product with P for each
 * tile, not one for each of the m × n values of J·B. By symmetry, twice the lower triangle of P
 * serves, with its diagonal halved.
 *
 * @param outer T, or null for an identity
 * @param markov whether T is the correlation of a Markov chain
 */
record BandVariance(Band band, @Nullable Matrix outer, boolean markov, Tiles g) {
  /** Writes half of it, with a row for each slab, given that lower triangle of P. */
  void write(Matrix half, Matrix into) {
    int rows = half.rows();
    int count = into.rows();
    Matrix product = Matrix.zeros(rows, into.columns());
    Matrix scratch = Matrix.zeros(outer == null || markov ? 0 : count, into.columns());
    double[][] pairs = new double[count][into.columns()];
    double[][] mixed = new double[count][into.columns()];
    double[][] sum = new double[count][into.columns()];
    double[][] buffers = new double[2][into.columns()];
    for (int t = 0; t < count; t++) {
      Parallel.checkCancelled();
      int first = band.first()[t];
      int end = band.end()[t];
      Matrix tile = g.tile(t, first, end);
      product.rows(first, end).assign(tile);
      Blas.trmm(half.block(first, end, first, end), product.rows(first, end));
      if (outer == null) {
        pair(t, first, product, sum[t], buffers);
      } else if (first < end) {
        Blas.gemm(1, half.block(end, rows, first, end), tile, 0, product.rows(end, rows));
        for (int s = 0; s < count; s++) {
          pair(s, first, product, pairs[s], buffers);
        }
        if (markov) {
          alongChain(outer, pairs, mixed);
        } else {
          scratch.transform(
              n -> {
                try (Matrix before = n.copy()) {
                  Blas.gemm(1, outer, before, 0, n);
                }
              },
              pairs,
              mixed);
        }
        double[] weights = outer.getRow(t);
        for (int tau = 0; tau < count; tau++) {
          Vectors.addScaled(weights[tau], mixed[tau], sum[tau]);
        }
      }
    }
    for (int t = 0; t < count; t++) {
      into.putRow(t, sum[t]);
    }
  }

  /** The inner product of each column of Gₛ with the same of a matrix, from a row on. */
  private void pair(int s, int from, Matrix product, double[] into, double[][] buffers) {
    double[] left = buffers[0];
    double[] right = buffers[1];
    Arrays.fill(into, 0);
    for (int row = Math.max(from, band.first()[s]); row < band.end()[s]; row++) {
      g.getRow(s, row, left);
      product.getRow(row, right);
      for (int c = 0; c < into.length; c++) {
        into[c] += left[c] * right[c];
      }
    }
  }

  /** y ← T·x, as the sum of a forward and a backward recursion. */
  private static void alongChain(Matrix chain, double[][] x, double[][] y) {
    for (int u = 0; u < x.length; u++) {
      Vectors.copy(x[u], y[u]);
      if (u > 0) {
        Vectors.addScaled(chain.get(u, u - 1), y[u - 1], y[u]);
      }
    }
    double[] later = new double[x[0].length];
    for (int u = x.length - 1; u > 0; u--) {
      Vectors.addScaled(1, x[u], later);
      Vectors.scale(chain.get(u, u - 1), later);
      Vectors.addScaled(1, later, y[u - 1]);
    }
  }
}
