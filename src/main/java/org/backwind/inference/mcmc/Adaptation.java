package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.SymmetricEigen;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;

/** Corrects a metric by what the draws themselves show. */
final class Adaptation {
  /** The draws for each dimension from which their full covariance is worth using. */
  private static final int DRAWS_PER_DIMENSION = 8;

  /** The error in a log sd from the few, correlated draws of a warm-up. */
  private static final double CHANCE = 0.1;

  private Adaptation() {}

  /**
   * Takes over the metric, and returns it or its replacement.
   *
   * @param noise coordinates that are not scaled one by one, since each moves many elements
   */
  static Metric correct(Metric metric, Trace trace, BitSet noise) {
    List<double[]> positions = trace.positions();
    // The correlations of one mode could leave the metric too loose for another.
    if (metric instanceof DenseMetric dense
        && !trace.jumped()
        && positions.size() >= DRAWS_PER_DIMENSION * metric.dimension()) {
      try (dense;
          Matrix precision = Matrix.zeros(metric.dimension(), metric.dimension())) {
        Workspace.run(() -> blend(dense, trace, precision));
        return DenseMetric.of(precision);
      }
    }
    double[] seen = Vectors.variances(positions);
    double[] expected = metric.variances();
    double[] factors = new double[seen.length];
    Arrays.setAll(factors, i -> noise.get(i) ? 1 : factor(Math.log(seen[i] / expected[i]) / 2));
    metric.scale(factors);
    return metric;
  }

  /**
   * An sd moves to that of the draws, at most twofold, as far as the gap in logs stands out from
   * chance. Scaling coordinates by mere noise would spoil the directions that the data pin down.
   */
  private static double factor(double gap) {
    double trust = 1 - 1 / (1 + Math.pow(gap / CHANCE, 2));
    return Math.min(2, Math.max(0.5, Math.exp(trust * gap)));
  }

  /**
   * The covariance Σ with Σ·cov(gradient)·Σ = cov(position), their geometric mean. It minimises the
   * Fisher divergence from a normal, and is exact for a normal from any draws that span the space.
   */
  private static void blend(DenseMetric metric, Trace trace, Matrix precision) {
    Matrix spread = covariance(trace.positions(), metric::whiten);
    Matrix inner = power(spread, -1);
    // At a wall the density falls without a gradient.
    if (trace.walledShare() < 0.01) {
      Matrix root = power(spread, 0.5);
      Matrix inverseRoot = power(spread, -0.5);
      Matrix middle =
          power(
              Tiled.product(Tiled.product(root, covariance(trace.gradients(), metric::pull)), root),
              0.5);
      inner = Tiled.product(Tiled.product(inverseRoot, middle), inverseRoot);
    }
    Matrix toWhite = Matrix.identity(metric.dimension());
    metric.whiten(toWhite);
    Tiled.gemm(1, Tiled.product(toWhite, inner), toWhite.t(), 0, precision);
  }

  /** Of whitened vectors, shrunk a little towards the identity that the metric expects. */
  private static Matrix covariance(List<double[]> vectors, Consumer<Matrix> whiten) {
    double[] mean = Vectors.mean(vectors);
    Matrix rows = Matrix.zeros(vectors.size(), mean.length);
    for (int k = 0; k < vectors.size(); k++) {
      rows.putRow(k, Vectors.difference(vectors.get(k), mean));
    }
    whiten.accept(rows);
    Matrix covariance = Matrix.identity(mean.length);
    double trust = vectors.size() / (vectors.size() + 2.0 * mean.length);
    Tiled.syrk(trust / vectors.size(), rows.t(), 1 - trust, covariance);
    covariance.mirrorLower();
    return covariance;
  }

  private static Matrix power(Matrix symmetric, double power) {
    SymmetricEigen eigen = SymmetricEigen.of(symmetric);
    double least = 1e-14 * eigen.values()[symmetric.rows() - 1];
    eigen
        .vectors()
        .scaleRows(
            Arrays.stream(eigen.values())
                .map(v -> Math.pow(Math.max(v, least), power / 2))
                .toArray());
    return Tiled.product(eigen.vectors().t(), eigen.vectors());
  }
}
