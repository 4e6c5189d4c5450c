package org.backwind.inference.mcmc;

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

  double[] whiten(double[] point) {
    return Matrix.transformed(metric::whiten, Vectors.difference(point, position));
  }

  /** The squared whitened distance to a point. */
  double distance(double[] point) {
    double[] whitened = whiten(point);
    return Vectors.dot(whitened, whitened);
  }

  /** Whether each lies within a squared distance of the other, by the other's metric. */
  boolean same(Mode other, double near) {
    return distance(other.position) < near && other.distance(position) < near;
  }

  /** The mode whose normal approximation gives a point the most density. */
  static int nearest(List<Mode> modes, double[] point) {
    double[] scores =
        modes.stream().mapToDouble(mode -> mode.logDensity - mode.distance(point) / 2).toArray();
    return IntStream.range(0, scores.length)
        .reduce((a, b) -> scores[b] > scores[a] ? b : a)
        .orElseThrow();
  }
}
