package org.backwind.model.simulation;

import java.util.Arrays;
import org.apache.commons.rng.UniformRandomProvider;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.model.distribution.Family;
import org.backwind.model.distribution.Marginal;
import org.backwind.model.gaussian.Kronecker;

/**
 * A correlated standard normal y = S·z inside a box. Rejection is hopeless beyond a few elements,
 * so this is a Gibbs sampler on the independent z (Rodriguez-Yam, Davis and Scharf 2004).
 */
final class BoundedNormal {
  /** The root is held densely. */
  static final int MOST_ELEMENTS = 4096;

  private static final int WARM_UP_SWEEPS = 200;
  private static final int MOST_STARTING_SWEEPS = 1000;
  private static final double[] STANDARD = {0, 1};

  /** Row j is column j of S. */
  private final double[][] columns;

  private final double[] lower;
  private final double[] upper;
  private final double[] y;
  private final double[] z;
  private final UniformRandomProvider random;

  BoundedNormal(Kronecker root, double[] lower, double[] upper, UniformRandomProvider random) {
    this.lower = lower;
    this.upper = upper;
    this.random = random;
    y = new double[lower.length];
    z = new double[lower.length];
    columns = new double[z.length][];
    try (Matrix transpose = Matrix.identity(z.length)) {
      root.apply(transpose);
      Arrays.setAll(columns, transpose::getRow);
    }
    enterBox();
    for (int sweep = 0; sweep < WARM_UP_SWEEPS; sweep++) {
      next();
    }
  }

  /** The state after one more sweep. It is NaN if the box holds no probability. */
  double[] next() {
    Parallel.checkCancelled();
    for (int j = 0; j < z.length; j++) {
      double down = Double.NEGATIVE_INFINITY;
      double up = Double.POSITIVE_INFINITY;
      for (int i = 0; i < y.length; i++) {
        double slope = columns[j][i];
        if (slope != 0) {
          down = Math.max(down, ((slope > 0 ? lower[i] : upper[i]) - y[i]) / slope);
          up = Math.min(up, ((slope > 0 ? upper[i] : lower[i]) - y[i]) / slope);
        }
      }
      if (z[j] + down < z[j] + up) {
        move(j, Marginal.of(Family.NORMAL, STANDARD, z[j] + down, z[j] + up).draw(random) - z[j]);
      }
    }
    return y.clone();
  }

  /** Projects each element that is outside to a little inside, in turn. Rows of S have length 1. */
  private void enterBox() {
    for (int sweep = 0; sweep < MOST_STARTING_SWEEPS; sweep++) {
      Parallel.checkCancelled();
      boolean inside = true;
      for (int i = 0; i < y.length; i++) {
        if (y[i] <= lower[i] || y[i] >= upper[i]) {
          double margin = Math.min(0.5, (upper[i] - lower[i]) / 2);
          double gap = (y[i] <= lower[i] ? lower[i] + margin : upper[i] - margin) - y[i];
          for (int j = 0; j < z.length; j++) {
            move(j, gap * columns[j][i]);
          }
          inside = false;
        }
      }
      if (inside) {
        return;
      }
    }
    Arrays.fill(y, Double.NaN);
  }

  private void move(int j, double step) {
    if (step != 0) {
      z[j] += step;
      for (int i = 0; i < y.length; i++) {
        y[i] += step * columns[j][i];
      }
    }
  }
}
