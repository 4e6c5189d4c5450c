package org.backwind.linalg;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;

/** Textbook linear algebra on arrays, which shares no code with what it checks. */
public final class Dense {
  private Dense() {}

  public static double[] random(Random random, int size) {
    double[] values = new double[size];
    Arrays.setAll(values, i -> random.nextGaussian());
    return values;
  }

  public static double[][] random(Random random, int rows, int columns) {
    double[][] a = new double[rows][];
    Arrays.setAll(a, i -> random(random, columns));
    return a;
  }

  public static double[][] positiveDefinite(Random random, int size) {
    double[][] root = random(random, size, size + 5);
    return times(root, transpose(root));
  }

  public static double[][] identity(int size) {
    double[][] a = new double[size][size];
    for (int i = 0; i < size; i++) {
      a[i][i] = 1;
    }
    return a;
  }

  public static double[][] transpose(double[][] a) {
    double[][] t = new double[a[0].length][a.length];
    for (int i = 0; i < a.length; i++) {
      for (int j = 0; j < t.length; j++) {
        t[j][i] = a[i][j];
      }
    }
    return t;
  }

  public static double[][] times(double[][] a, double[][] b) {
    double[][] c = new double[a.length][b[0].length];
    for (int i = 0; i < a.length; i++) {
      for (int k = 0; k < b.length; k++) {
        for (int j = 0; j < c[i].length; j++) {
          c[i][j] += a[i][k] * b[k][j];
        }
      }
    }
    return c;
  }

  public static double[] times(double[][] a, double[] x) {
    return Arrays.stream(a).mapToDouble(row -> dot(row, x)).toArray();
  }

  public static double dot(double[] a, double[] b) {
    double sum = 0;
    for (int i = 0; i < a.length; i++) {
      sum += a[i] * b[i];
    }
    return sum;
  }

  /** a + factor·b. */
  public static double[] plus(double[] a, double factor, double[] b) {
    double[] c = new double[a.length];
    Arrays.setAll(c, i -> a[i] + factor * b[i]);
    return c;
  }

  public static double[][] plus(double[][] a, double factor, double[][] b) {
    double[][] c = new double[a.length][];
    Arrays.setAll(c, i -> plus(a[i], factor, b[i]));
    return c;
  }

  public static double[][] kronecker(double[][] a, double[][] b) {
    int size = b.length;
    double[][] c = new double[a.length * size][a.length * size];
    for (int i = 0; i < c.length; i++) {
      for (int j = 0; j < c.length; j++) {
        c[i][j] = a[i / size][j / size] * b[i % size][j % size];
      }
    }
    return c;
  }

  public static double[] diagonal(double[][] a) {
    double[] values = new double[a.length];
    Arrays.setAll(values, i -> a[i][i]);
    return values;
  }

  public static double[][] inverse(double[][] a) {
    double[][] inverse = identity(a.length);
    eliminate(a, inverse);
    return inverse;
  }

  public static double logDeterminant(double[][] a) {
    return eliminate(a, identity(a.length));
  }

  /** log N(residual; 0, covariance). */
  public static double logNormal(double[] residual, double[][] covariance) {
    double misfit = dot(residual, times(inverse(covariance), residual));
    return -0.5 * (misfit + logDeterminant(covariance) + residual.length * Math.log(2 * Math.PI));
  }

  /** Gauss–Jordan elimination with row pivoting: b ← a⁻¹·b. Returns log |det a|. */
  private static double eliminate(double[][] matrix, double[][] b) {
    double[][] a = matrix.clone();
    double logDeterminant = 0;
    for (int k = 0; k < a.length; k++) {
      int best = k;
      for (int i = k; i < a.length; i++) {
        best = Math.abs(a[i][k]) > Math.abs(a[best][k]) ? i : best;
      }
      double pivot = a[best][k];
      logDeterminant += Math.log(Math.abs(pivot));
      for (double[][] side : new double[][][] {a, b}) {
        double[] row = Arrays.stream(side[best]).map(v -> v / pivot).toArray();
        side[best] = side[k];
        side[k] = row;
      }
      for (int i = 0; i < a.length; i++) {
        if (i != k) {
          b[i] = plus(b[i], -a[i][k], b[k]);
          a[i] = plus(a[i], -a[i][k], a[k]);
        }
      }
    }
    return logDeterminant;
  }

  public static double[] flat(double[][] a) {
    return Arrays.stream(a).flatMapToDouble(Arrays::stream).toArray();
  }

  public static MatrixSource source(double[][] a) {
    return MatrixSource.of(a.length, a[0].length, flat(a));
  }

  public static Matrix matrix(double[][] a) {
    return Matrix.of(source(a));
  }

  /** Compares to a tolerance relative to the largest expected value. */
  public static void assertClose(double[] actual, double[] expected, double tolerance) {
    assertThat(actual).hasSameSizeAs(expected);
    double scale = Arrays.stream(expected).map(Math::abs).max().orElse(0);
    double error = Arrays.stream(plus(actual, -1, expected)).map(Math::abs).max().orElse(0);
    assertThat(error).isNotNaN().isLessThanOrEqualTo(tolerance * scale);
  }

  public static void assertClose(Matrix actual, double[][] expected, double tolerance) {
    assertThat(actual.rows()).isEqualTo(expected.length);
    assertClose(actual.toArray(), flat(expected), tolerance);
  }
}
