package org.backwind.inference.summary;

import java.util.Arrays;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.SymmetricEigen;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;

/** Draws small normal vectors, whose covariance may be singular and may mix scales. */
public final class NormalVector {
  private NormalVector() {}

  /** As draw × element. An element whose mean or variance is NaN stays NaN. */
  static double[] draw(
      double[] mean, double[] covariance, int count, UniformRandomProvider random) {
    int size = mean.length;
    double[] draws = correlate(standard(count * size, random), covariance, size);
    double[] sd = sds(covariance, size);
    Arrays.setAll(draws, k -> mean[k % size] + sd[k % size] * draws[k]);
    return draws;
  }

  public static double[] standard(int count, UniformRandomProvider random) {
    return ZigguratSampler.NormalizedGaussian.of(random).samples(count).toArray();
  }

  /**
   * Multiplies vectors by the symmetric root of a covariance's correlation. Of all roots it keeps
   * each element closest to its own noise, and it does not depend on the order of the elements.
   */
  public static double[] correlate(double[] vectors, double[] covariance, int size) {
    if (size == 1) {
      return vectors;
    }
    return Workspace.scoped(
        () -> {
          SymmetricEigen eigen =
              SymmetricEigen.of(Matrix.of(size, size, correlation(covariance, size)));
          double noise = size * Math.ulp(eigen.values()[size - 1]);
          Matrix scaled = eigen.vectors().copy();
          scaled.scaleRows(
              Arrays.stream(eigen.values()).map(v -> v > noise ? Math.sqrt(v) : 0).toArray());
          Matrix root = Tiled.product(eigen.vectors().t(), scaled);
          return Tiled.product(Matrix.of(vectors.length / size, size, vectors), root).toArray();
        });
  }

  /** An element that is constant or undefined counts as independent of the others. */
  static double[] correlation(double[] covariance, int size) {
    double[] sd = sds(covariance, size);
    double[] correlation = new double[covariance.length];
    for (int i = 0; i < size; i++) {
      for (int j = 0; j < size; j++) {
        double value = covariance[i * size + j] / sd[i] / sd[j];
        correlation[i * size + j] = i == j ? 1 : Double.isFinite(value) ? value : 0;
      }
    }
    return correlation;
  }

  public static double[] sds(double[] covariance, int size) {
    double[] sd = new double[size];
    Arrays.setAll(sd, i -> Math.sqrt(Math.max(0, covariance[i * size + i])));
    return sd;
  }
}
