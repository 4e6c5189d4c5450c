package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.List;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;

/** A local maximum of the density, with the metric there. */
record Mode(double[] position, double logDensity, Metric metric) {
  /** Laplace's approximation, up to a constant that all modes share. */
  double logMass() {
    return logDensity + metric.logVolume();
  }

  /** Whitens the points together, so that the metric is read once. */
  double[][] whiten(double[][] points) {
    return Matrix.transformed(
        metric::whiten,
        Arrays.stream(points).map(p -> Vectors.difference(p, position)).toArray(double[][]::new));
  }

  /** The squared whitened distance to a point. */
  double distance(double[] point) {
    double[] whitened = whiten(new double[][] {point})[0];
    return Vectors.dot(whitened, whitened);
  }

  /** Whether each lies within a squared distance of the other, by the other's metric. */
  boolean same(Mode other, double near) {
    return distance(other.position) < near && other.distance(position) < near;
  }

  /** For each point, the mode whose normal approximation gives it the most density. */
  static int[] nearest(List<Mode> modes, double[][] points) {
    int[] nearest = new int[points.length];
    double[] best = new double[points.length];
    for (int k = 0; modes.size() > 1 && k < modes.size(); k++) {
      double[][] whitened = modes.get(k).whiten(points);
      for (int i = 0; i < points.length; i++) {
        double score = modes.get(k).logDensity - Vectors.dot(whitened[i], whitened[i]) / 2;
        if (k == 0 || score > best[i]) {
          best[i] = score;
          nearest[i] = k;
        }
      }
    }
    return nearest;
  }
}
