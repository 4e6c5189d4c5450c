package org.backwind.inference.collapsed;

import java.util.Arrays;
import java.util.List;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.model.expression.Expression;

/**
 * Integrates exp(−½·uᵀ·G·u) over the prior of z, where u = [scale ∘ z; tail]. With A = s·G·s + I =
 * L·Lᵀ, which lacks the I for flat elements, the logarithm is −½(least cost + log det A).
 */
final class Regression {
  /** G, for the caller to fill whole. */
  final Matrix gram;

  private final List<Part> parts;
  private final Expression tail;
  private final int size;
  private final Matrix factor;
  private final Matrix point;
  private final Matrix pull;
  private final Matrix z;
  private final Matrix moments;
  private final double[] scale;
  private final double[] row;
  private double cancelled;

  Regression(List<Part> parts, Expression tail) {
    this.parts = parts;
    this.tail = tail;
    size = parts.stream().mapToInt(Part::size).sum();
    int width = size + tail.size();
    gram = Matrix.zeros(width, width);
    factor = Matrix.zeros(size, size);
    point = Matrix.zeros(1, width);
    pull = Matrix.zeros(1, width);
    z = Matrix.zeros(1, size);
    moments = Matrix.zeros(size + 1, width);
    scale = new double[size];
    row = new double[width];
  }

  /** A factor and its inverse, and a few slower passes over their elements. */
  static double flops(double size) {
    return size * size * (size + 400);
  }

  double evaluate(Inputs inputs) {
    forEachElement((part, i, j) -> scale[j] = inputs.at(part.scale(), i));
    Arrays.fill(row, 0);
    System.arraycopy(inputs.of(tail), 0, row, size, tail.size());
    point.putRow(0, row);
    Blas.gemm(1, point, gram.t(), 0, pull);
    cancelled = Blas.dot(point, 0, pull, 0);
    forEachElement(
        (part, i, j) -> {
          gram.getRow(j, row);
          for (int k = 0; k <= j; k++) {
            row[k] *= scale[j] * scale[k];
          }
          row[j] += part.flat() ? 0 : 1;
          factor.putRow(j, row);
          z.set(0, j, -scale[j] * pull.get(0, j));
        });
    if (!Cholesky.factor(factor)) {
      return Double.NEGATIVE_INFINITY;
    }
    Blas.trsm(factor, z.t());
    return -0.5 * (cancelled - Blas.dot(z, 0, z, 0) + Cholesky.logDeterminant(factor));
  }

  /**
   * Adds the derivatives by the scales and the tail, and returns U with Uᵀ·U = E[u·uᵀ]. The
   * derivative by G is −½·Uᵀ·U.
   */
  Matrix differentiate(Inputs inputs) {
    settle();
    Blas.gemm(1, point, gram.t(), 0, pull);
    for (int k = 0; k < tail.size(); k++) {
      inputs.addDerivative(tail, k, -pull.get(0, size + k));
    }
    Cholesky.invert(factor);
    double[] variance = factor.t().rowSquares();
    forEachElement(
        (part, i, j) ->
            inputs.addDerivative(
                part.scale(), i, (Math.pow(z.get(0, j), 2) + variance[j] - 1) / scale[j]));
    factor.scaleColumns(scale);
    moments.block(0, size, 0, size).assign(factor);
    moments.rows(size, size + 1).assign(point);
    return moments;
  }

  /** Draws z into a row, and returns its u. */
  Matrix draw(ContinuousSampler normal, Matrix into) {
    for (int j = 0; j < size; j++) {
      z.add(0, j, normal.sample());
    }
    settle();
    into.assign(z);
    return point;
  }

  double rounding() {
    return Math.abs(cancelled) + Cholesky.condition(factor);
  }

  private void settle() {
    Blas.trsm(factor.t(), z.t());
    for (int j = 0; j < size; j++) {
      point.set(0, j, scale[j] * z.get(0, j));
    }
  }

  /** Receives element i of a part, which is element j of z. */
  private interface ElementTask {
    void run(Part part, int i, int j);
  }

  private void forEachElement(ElementTask task) {
    int j = 0;
    for (Part part : parts) {
      for (int i = 0; i < part.size(); i++) {
        task.run(part, i, j++);
      }
    }
  }
}
