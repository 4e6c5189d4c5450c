package org.backwind.linalg;

import java.util.Arrays;

/**
 * Products of a matrix B with a fixed number of vectors (lanes) of doubles in the heap, however B
 * is held. It belongs to one thread.
 */
public interface LaneProducts {
  /** Sets each {@code y[lane]} to B times {@code x[lane]}. */
  void apply(double[][] x, double[][] y);

  /** Adds Bᵀ times each {@code y[lane]} to {@code x[lane]}. */
  void pullBack(double[][] y, double[][] x);

  /** The products with Bᵀ. */
  default LaneProducts transposed() {
    LaneProducts plain = this;
    return new LaneProducts() {
      private double[][] work = {};

      @Override
      public void apply(double[][] x, double[][] y) {
        Arrays.stream(y).forEach(lane -> Arrays.fill(lane, 0));
        plain.pullBack(x, y);
      }

      @Override
      public void pullBack(double[][] y, double[][] x) {
        if (work.length == 0) {
          work = new double[x.length][x[0].length];
        }
        plain.apply(y, work);
        for (int lane = 0; lane < x.length; lane++) {
          Vectors.addScaled(1, work[lane], x[lane]);
        }
      }
    };
  }

  /** Through BLAS, with nothing laid out. */
  static LaneProducts of(Matrix b, int lanes) {
    Matrix wide = Matrix.zeros(lanes, b.columns());
    Matrix tall = Matrix.zeros(lanes, b.rows());
    return new LaneProducts() {
      @Override
      public void apply(double[][] x, double[][] y) {
        wide.putRows(x);
        Blas.gemm(1, wide, b.t(), 0, tall);
        tall.getRows(y);
      }

      @Override
      public void pullBack(double[][] y, double[][] x) {
        tall.putRows(y);
        wide.transform(sum -> Blas.gemm(1, tall, b, 1, sum), x, x);
      }
    };
  }

  static LaneProducts inDoubles(Panels<double[]> b, int lanes) {
    Panels<double[]>.Multiplier multiplier = b.new Multiplier(lanes);
    return new LaneProducts() {
      @Override
      public void apply(double[][] x, double[][] y) {
        multiplier.apply(x, 0, y);
      }

      @Override
      public void pullBack(double[][] y, double[][] x) {
        multiplier.pullBack(y, x, 0);
      }
    };
  }

  static LaneProducts inFloats(Panels<float[]> b, int lanes) {
    Panels<float[]>.Multiplier multiplier = b.new Multiplier(lanes);
    float[][] narrow = new float[lanes][b.rows()];
    return new LaneProducts() {
      @Override
      public void apply(double[][] x, double[][] y) {
        multiplier.apply(x, 0, narrow);
        for (int lane = 0; lane < lanes; lane++) {
          for (int i = 0; i < y[lane].length; i++) {
            y[lane][i] = narrow[lane][i];
          }
        }
      }

      @Override
      public void pullBack(double[][] y, double[][] x) {
        for (int lane = 0; lane < lanes; lane++) {
          for (int i = 0; i < y[lane].length; i++) {
            narrow[lane][i] = (float) y[lane][i];
          }
        }
        multiplier.pullBack(narrow, x, 0);
      }
    };
  }
}
