package org.backwind.inference.analytic;

import org.backwind.linalg.Matrix;

/** A lower triangle, row after row, in the heap. */
final class Packed {
  private Packed() {}

  static long bytes(int size) {
    return (long) size * (size + 1) / 2 * Double.BYTES;
  }

  static double[] of(Matrix lower) {
    double[] packed = new double[Math.toIntExact(bytes(lower.rows()) / Double.BYTES)];
    for (int i = 0, at = 0; i < lower.rows(); i++, at += i) {
      lower.block(i, i + 1, 0, i + 1).getRow(0, packed, at);
    }
    return packed;
  }

  static Matrix unpack(double[] packed, int size) {
    Matrix lower = Matrix.zeros(size, size);
    for (int i = 0, at = 0; i < size; i++, at += i) {
      lower.block(i, i + 1, 0, i + 1).putRow(0, packed, at);
    }
    return lower;
  }
}
