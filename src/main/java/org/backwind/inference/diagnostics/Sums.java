package org.backwind.inference.diagnostics;

/**
 * Sums in four interleaved parts, since the JIT may not reorder floating-point additions itself.
 */
final class Sums {
  private Sums() {}

  static double sum(double[] x, int from, int to) {
    double a = 0, b = 0, c = 0, d = 0;
    int i = from;
    for (; i < to - 3; i += 4) {
      a += x[i];
      b += x[i + 1];
      c += x[i + 2];
      d += x[i + 3];
    }
    for (; i < to; i++) {
      a += x[i];
    }
    return (a + b) + (c + d);
  }

  static double squaresAbout(double centre, double[] x, int from, int to) {
    double a = 0, b = 0, c = 0, d = 0;
    int i = from;
    for (; i < to - 3; i += 4) {
      a += (x[i] - centre) * (x[i] - centre);
      b += (x[i + 1] - centre) * (x[i + 1] - centre);
      c += (x[i + 2] - centre) * (x[i + 2] - centre);
      d += (x[i + 3] - centre) * (x[i + 3] - centre);
    }
    for (; i < to; i++) {
      a += (x[i] - centre) * (x[i] - centre);
    }
    return (a + b) + (c + d);
  }
}
