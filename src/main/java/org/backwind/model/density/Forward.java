package org.backwind.model.density;

import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;

/**
 * Multiplies several lanes at once by one block of the sensitivity's columns, and by its transpose.
 */
interface Forward {
  /** {@code signal ← block · inputs}, reading the block's own range of the inputs. */
  void apply(double[][] inputs, double[][] signal);

  /** Sets the block's own range of {@code gradient} to {@code blockᵀ · adjoint}. */
  void pullBack(double[][] adjoint, double[][] gradient);

  /** For a block without columns, whose signal stays zero. */
  Forward NONE =
      new Forward() {
        @Override
        public void apply(double[][] inputs, double[][] signal) {}

        @Override
        public void pullBack(double[][] adjoint, double[][] gradient) {}
      };

  /** Columns {@code [from, to)} in double precision. */
  static Forward exact(Matrix sensitivity, int from, int to, int lanes) {
    if (from == to) {
      return NONE;
    }
    Matrix block = sensitivity.columns(from, to);
    Matrix byColumn = Matrix.zeros(lanes, to - from);
    Matrix byRow = Matrix.zeros(lanes, block.rows());
    int height = SinglePrecision.stripHeight(lanes, to - from);
    int strips = (block.rows() + height - 1) / height;
    Matrix[] parts = new Matrix[strips];
    Matrix[] results = new Matrix[strips];
    for (int s = 0; s < strips; s++) {
      int end = Math.min(block.rows(), (s + 1) * height);
      parts[s] = block.rows(s * height, end);
      results[s] = byRow.columns(s * height, end);
    }
    return new Forward() {
      @Override
      public void apply(double[][] inputs, double[][] signal) {
        for (int lane = 0; lane < lanes; lane++) {
          byColumn.putRow(lane, inputs[lane], from);
        }
        for (int s = 0; s < strips; s++) {
          Blas.gemm(1, byColumn, parts[s].t(), 0, results[s]);
        }
        for (int lane = 0; lane < lanes; lane++) {
          byRow.getRow(lane, signal[lane]);
        }
      }

      @Override
      public void pullBack(double[][] adjoint, double[][] gradient) {
        for (int lane = 0; lane < lanes; lane++) {
          byRow.putRow(lane, adjoint[lane]);
        }
        for (int s = 0; s < strips; s++) {
          Blas.gemm(1, results[s], parts[s], s == 0 ? 0 : 1, byColumn);
        }
        for (int lane = 0; lane < lanes; lane++) {
          byColumn.getRow(lane, gradient[lane], from);
        }
      }
    };
  }
}
