package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;

/** A local maximum of the density, with the metric there. */
record Mode(double[] position, double logDensity, Metric metric) {
  /** Laplace's approximation, up to a constant that all modes share. */
  double logMass() {
    return logDensity + metric.logVolume();
  }

  /** Whitens the points together, so that the metric is read once. */
  private double[][] whiten(double[][] points) {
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

  /** Each point's mode, by its index, and the point as that mode whitens it. */
  record Placed(int[] mode, double[][] whitened) {}

  /** Gives each point to the mode whose normal approximation has the most density there. */
  static Placed nearest(List<Mode> modes, double[][] points) {
    Placed nearest = new Placed(new int[points.length], new double[points.length][]);
    double[] best = new double[points.length];
    for (int k = 0; k < modes.size(); k++) {
      double[][] whitened = modes.get(k).whiten(points);
      for (int i = 0; i < points.length; i++) {
        double score = modes.get(k).logDensity - Vectors.dot(whitened[i], whitened[i]) / 2;
        if (k == 0 || score > best[i]) {
          best[i] = score;
          nearest.mode[i] = k;
          nearest.whitened[i] = whitened[i];
        }
      }
    }
    return nearest;
  }

  /** Each point less its nearest mode, shrunk in each coordinate to the narrowest mode's scale. */
  static double[][] offsets(List<Mode> modes, double[][] points) {
    List<double[]> variances = modes.stream().map(mode -> mode.metric.variances()).toList();
    double[] least = new double[points[0].length];
    Arrays.setAll(least, i -> variances.stream().mapToDouble(own -> own[i]).min().orElseThrow());
    int[] nearest = nearest(modes, points).mode;
    double[][] offsets = new double[points.length][least.length];
    for (int p = 0; p < points.length; p++) {
      double[] offset = Vectors.difference(points[p], modes.get(nearest[p]).position);
      double[] own = variances.get(nearest[p]);
      Arrays.setAll(offsets[p], i -> offset[i] * Math.sqrt(least[i] / own[i]));
    }
    return offsets;
  }

  /** The points themselves. Each mode colours all of its own at once. */
  static double[][] points(List<Mode> modes, Placed placed) {
    double[][] points = new double[placed.mode.length][];
    for (int k : Arrays.stream(placed.mode).distinct().toArray()) {
      int[] own = IntStream.range(0, points.length).filter(i -> placed.mode[i] == k).toArray();
      double[][] offsets =
          Matrix.transformed(
              modes.get(k).metric::colour,
              Arrays.stream(own).mapToObj(i -> placed.whitened[i]).toArray(double[][]::new));
      for (int i = 0; i < own.length; i++) {
        Vectors.addScaled(1, modes.get(k).position, offsets[i]);
        points[own[i]] = offsets[i];
      }
    }
    return points;
  }
}
