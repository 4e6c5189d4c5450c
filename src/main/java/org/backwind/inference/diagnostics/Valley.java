package org.backwind.inference.diagnostics;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The deepest dip in a sample's density between two modes. The sample is cut into cells with equal
 * numbers of draws. With one mode their widths fall and then rise, so no cell is wider than both
 * the narrowest before it and the narrowest after it.
 *
 * @param at a value in the dip
 * @param depth the density at the lower of the two peaks over that in the dip
 */
public record Valley(double at, double depth) {
  /** About two e-folds. With cells of the sizes below, chance alone stays under it. */
  private static final double LEAST_DEPTH = 8;

  private static final int MOST_CELLS = 200;
  private static final int DRAWS_PER_CELL = 30;
  private static final int ESS_PER_CELL = 10;

  /** Null if there is none. Positive values are taken in logs, as a remote mode is a wide one. */
  static @Nullable Valley of(Ordering sample, double ess) {
    int cells =
        Math.min(MOST_CELLS, Math.min(sample.size() / DRAWS_PER_CELL, (int) (ess / ESS_PER_CELL)));
    if (cells < 3) {
      return null;
    }
    boolean positive = sample.quantile(0) > 0;
    double[] edges = new double[cells + 1];
    Arrays.setAll(edges, k -> sample.quantile((double) k / cells));
    double[] widths = new double[cells];
    Arrays.setAll(
        widths, k -> positive ? Math.log(edges[k + 1] / edges[k]) : edges[k + 1] - edges[k]);
    double[] narrowestFrom = widths.clone();
    for (int k = cells - 2; k >= 0; k--) {
      narrowestFrom[k] = Math.min(widths[k], narrowestFrom[k + 1]);
    }
    if (narrowestFrom[0] == 0) {
      // Values that repeat, as a categorical's do, have no density.
      return null;
    }
    Valley deepest = null;
    double narrowestBefore = widths[0];
    for (int k = 1; k + 1 < cells; k++) {
      double depth = widths[k] / Math.max(narrowestBefore, narrowestFrom[k + 1]);
      if (depth > (deepest == null ? LEAST_DEPTH : deepest.depth)) {
        double at = positive ? edges[k] * Math.exp(widths[k] / 2) : edges[k] + widths[k] / 2;
        deepest = new Valley(at, depth);
      }
      narrowestBefore = Math.min(narrowestBefore, widths[k]);
    }
    return deepest;
  }
}
