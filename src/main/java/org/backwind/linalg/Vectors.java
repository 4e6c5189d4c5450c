package org.backwind.linalg;

import java.util.List;

/**
 * Operations on short vectors in the heap, for which a native call would cost more than it saves.
 */
public final class Vectors {
  private Vectors() {}

  public static double dot(double[] x, double[] y) {
    double sum = 0;
    for (int i = 0; i < x.length; i++) {
      sum += x[i] * y[i];
    }
    return sum;
  }

  /** y ← y + α·x. */
  public static void addScaled(double alpha, double[] x, double[] y) {
    for (int i = 0; i < x.length; i++) {
      y[i] += alpha * x[i];
    }
  }

  public static void scale(double alpha, double[] x) {
    for (int i = 0; i < x.length; i++) {
      x[i] *= alpha;
    }
  }

  public static double[] difference(double[] x, double[] y) {
    double[] difference = x.clone();
    addScaled(-1, y, difference);
    return difference;
  }

  public static double[] mean(List<double[]> vectors) {
    double[] mean = new double[vectors.get(0).length];
    vectors.forEach(vector -> addScaled(1.0 / vectors.size(), vector, mean));
    return mean;
  }

  public static void copy(double[] from, double[] to) {
    System.arraycopy(from, 0, to, 0, from.length);
  }
}
