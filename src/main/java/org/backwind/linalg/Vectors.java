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

  /** Σ log x, by products, which cost far less than logarithms. */
  public static double sumOfLogs(double[] positive) {
    double sum = 0;
    double product = 1;
    for (double value : positive) {
      double next = product * value;
      if (next > 1e-280 && next < 1e280) {
        product = next;
      } else {
        sum += Math.log(product);
        product = value;
      }
    }
    return sum + Math.log(product);
  }

  public static void copy(double[] from, double[] to) {
    System.arraycopy(from, 0, to, 0, from.length);
  }
}
