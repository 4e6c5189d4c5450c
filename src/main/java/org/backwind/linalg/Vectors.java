package org.backwind.linalg;

import java.util.List;

/**
 * Operations on short vectors in the heap, for which a native call would cost more than it saves.
 */
public final class Vectors {
  private Vectors() {}

  public static double dot(double[] x, double[] y) {
    return dot(x, y, 0, x.length);
  }

  /** Over a range, in four interleaved parts, since the JIT may not reorder additions itself. */
  public static double dot(double[] x, double[] y, int from, int to) {
    double a = 0, b = 0, c = 0, d = 0;
    int i = from;
    for (; i < to - 3; i += 4) {
      a += x[i] * y[i];
      b += x[i + 1] * y[i + 1];
      c += x[i + 2] * y[i + 2];
      d += x[i + 3] * y[i + 3];
    }
    for (; i < to; i++) {
      a += x[i] * y[i];
    }
    return (a + b) + (c + d);
  }

  /** In four parts too. */
  public static double sum(double[] x) {
    double sum = 0;
    int i = 0;
    for (; i < x.length - 3; i += 4) {
      sum += (x[i] + x[i + 1]) + (x[i + 2] + x[i + 3]);
    }
    for (; i < x.length; i++) {
      sum += x[i];
    }
    return sum;
  }

  public static double sum(float[] x, int from, int to) {
    double a = 0;
    int i = from;
    for (; i < to - 7; i += 8) {
      a +=
          ((x[i] + x[i + 1]) + (x[i + 2] + x[i + 3]))
              + ((x[i + 4] + x[i + 5]) + (x[i + 6] + x[i + 7]));
    }
    for (; i < to; i++) {
      a += x[i];
    }
    return a;
  }

  /** y ← y + x², element by element. */
  static void addSquares(double[] x, double[] y) {
    for (int i = 0; i < x.length; i++) {
      y[i] += x[i] * x[i];
    }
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

  /** Multiplies each of some vectors by the same factors, element by element. */
  public static void multiplyEach(double[] factors, double[][] from, double[][] to) {
    for (int lane = 0; lane < from.length; lane++) {
      double[] values = from[lane];
      double[] into = to[lane];
      for (int i = 0; i < factors.length; i++) {
        into[i] = factors[i] * values[i];
      }
    }
  }

  /** y ← −x. */
  public static void negate(double[] x, double[] y) {
    for (int i = 0; i < x.length; i++) {
      y[i] = -x[i];
    }
  }

  public static double[] difference(double[] x, double[] y) {
    double[] difference = x.clone();
    addScaled(-1, y, difference);
    return difference;
  }

  /** The values at some positions, in the order of those. */
  public static double[] pick(double[] values, int[] positions) {
    double[] picked = new double[positions.length];
    for (int k = 0; k < picked.length; k++) {
      picked[k] = values[positions[k]];
    }
    return picked;
  }

  public static double[] mean(List<double[]> vectors) {
    double[] mean = new double[vectors.get(0).length];
    vectors.forEach(vector -> addScaled(1.0 / vectors.size(), vector, mean));
    return mean;
  }

  /** The sample variance of each element. */
  public static double[] variances(List<double[]> vectors) {
    double[] mean = mean(vectors);
    double[] variances = new double[mean.length];
    vectors.forEach(vector -> addSquares(difference(vector, mean), variances));
    scale(1.0 / (vectors.size() - 1), variances);
    return variances;
  }

  /**
   * x ← eˣ.
   *
   * @param rough whether 2 parts in 10⁷, for |x| up to 10, will do. It is then the 256th power of a
   *     short series, which the JIT vectorises.
   */
  public static void exp(double[] x, boolean rough) {
    if (!rough) {
      for (int i = 0; i < x.length; i++) {
        x[i] = Math.exp(x[i]);
      }
      return;
    }
    for (int i = 0; i < x.length; i++) {
      double h = x[i] * (1.0 / 256);
      x[i] = 1 + h * (1 + h * (1.0 / 2 + h * (1.0 / 6 + h * (1.0 / 24))));
    }
    for (int pass = 0; pass < 2; pass++) {
      for (int i = 0; i < x.length; i++) {
        double square = x[i] * x[i];
        double fourth = square * square;
        double eighth = fourth * fourth;
        x[i] = eighth * eighth;
      }
    }
  }

  /** Σ log x, by products, which cost far less than logarithms. */
  public static double sumOfLogs(double[] x) {
    double sum = 0;
    double product = 1;
    int i = 0;
    for (; i < x.length - 7; i += 8) {
      double eight =
          ((x[i] * x[i + 1]) * (x[i + 2] * x[i + 3]))
              * ((x[i + 4] * x[i + 5]) * (x[i + 6] * x[i + 7]));
      if (eight > 1e-200 && eight < 1e200) {
        product *= eight;
        if (!moderate(product)) {
          sum += Math.log(product);
          product = 1;
        }
      } else {
        for (int k = i; k < i + 8; k++) {
          sum += Math.log(x[k]);
        }
      }
    }
    for (; i < x.length; i++) {
      if (moderate(x[i]) && moderate(product)) {
        product *= x[i];
      } else {
        sum += Math.log(x[i]);
      }
    }
    return sum + Math.log(product);
  }

  /**
   * Σ log x, for values under 10¹⁹, of which eight and a moderate product still fit in a double.
   */
  public static double sumOfLogs(float[] x) {
    double sum = 0;
    double product = 1;
    int i = 0;
    for (; i < x.length - 7; i += 8) {
      double first = (double) (x[i] * x[i + 1]) * (x[i + 2] * x[i + 3]);
      product *= first * ((double) (x[i + 4] * x[i + 5]) * (x[i + 6] * x[i + 7]));
      if (!moderate(product)) {
        sum += Math.log(product);
        product = 1;
      }
    }
    for (; i < x.length; i++) {
      product *= x[i];
    }
    return sum + Math.log(product);
  }

  private static boolean moderate(double value) {
    return value > 1e-100 && value < 1e100;
  }

  public static void copy(double[] from, double[] to) {
    System.arraycopy(from, 0, to, 0, from.length);
  }
}
