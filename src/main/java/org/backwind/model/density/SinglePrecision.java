package org.backwind.model.density;

import org.backwind.linalg.Blas;
import org.backwind.linalg.FloatMatrix;

/**
 * The sensitivity in floats, which halves the cost of a gradient. It multiplies only the departure
 * from a reference point, whose signal is kept in doubles, so a large background costs no digits.
 */
public final class SinglePrecision {
  /** OpenBLAS multiplies without first repacking its operands up to about this many products. */
  private static final int SMALL_PRODUCT = Integer.getInteger("small", 1_000_000);

  private final Likelihood likelihood;
  private final FloatMatrix sensitivity;
  private final double[] reference;

  /**
   * @param reference inputs near the posterior's centre
   */
  public SinglePrecision(Likelihood likelihood, double[] reference) {
    this.likelihood = likelihood;
    this.reference = reference.clone();
    int columns = likelihood.sensitivity.columns();
    sensitivity = FloatMatrix.zeros(likelihood.rows(), columns);
    double[] row = new double[columns];
    float[] rounded = new float[columns];
    for (int i = 0; i < likelihood.rows(); i++) {
      likelihood.sensitivity.getRow(i, row);
      for (int j = 0; j < columns; j++) {
        rounded[j] = (float) row[j];
      }
      sensitivity.putRow(i, rounded);
    }
  }

  /** How many rows to multiply at a time. */
  static int stripHeight(int lanes, int columns) {
    return Math.max(16, SMALL_PRODUCT / lanes / columns / 16 * 16);
  }

  Forward forward(int from, int to, int lanes) {
    return from == to ? Forward.NONE : new Block(from, to, lanes);
  }

  private final class Block implements Forward {
    private final int from;
    private final double[] referenceSignal = new double[likelihood.rows()];
    private final float[] rowBuffer = new float[likelihood.rows()];
    private final float[] columnBuffer;
    private final FloatMatrix byColumn;
    private final FloatMatrix byRow;
    private final FloatMatrix[] parts;
    private final FloatMatrix[] results;

    Block(int from, int to, int lanes) {
      this.from = from;
      Forward.exact(likelihood.sensitivity, from, to, 1)
          .apply(new double[][] {reference}, new double[][] {referenceSignal});
      columnBuffer = new float[to - from];
      byColumn = FloatMatrix.zeros(lanes, to - from);
      byRow = FloatMatrix.zeros(lanes, rowBuffer.length);
      int height = stripHeight(lanes, to - from);
      parts = new FloatMatrix[(rowBuffer.length + height - 1) / height];
      results = new FloatMatrix[parts.length];
      for (int s = 0; s < parts.length; s++) {
        int end = Math.min(rowBuffer.length, (s + 1) * height);
        parts[s] = sensitivity.block(s * height, end, from, to);
        results[s] = byRow.columns(s * height, end);
      }
    }

    @Override
    public void apply(double[][] inputs, double[][] signal) {
      for (int lane = 0; lane < inputs.length; lane++) {
        for (int j = 0; j < columnBuffer.length; j++) {
          columnBuffer[j] = (float) (inputs[lane][from + j] - reference[from + j]);
        }
        byColumn.putRow(lane, columnBuffer);
      }
      for (int s = 0; s < parts.length; s++) {
        Blas.gemm(1f, byColumn, parts[s].t(), 0f, results[s]);
      }
      for (int lane = 0; lane < inputs.length; lane++) {
        byRow.getRow(lane, rowBuffer);
        double[] out = signal[lane];
        for (int i = 0; i < out.length; i++) {
          out[i] = referenceSignal[i] + rowBuffer[i];
        }
      }
    }

    @Override
    public void pullBack(double[][] adjoint, double[][] gradient) {
      for (int lane = 0; lane < adjoint.length; lane++) {
        double[] in = adjoint[lane];
        for (int i = 0; i < in.length; i++) {
          rowBuffer[i] = (float) in[i];
        }
        byRow.putRow(lane, rowBuffer);
      }
      for (int s = 0; s < parts.length; s++) {
        Blas.gemm(1f, results[s], parts[s], s == 0 ? 0f : 1f, byColumn);
      }
      for (int lane = 0; lane < adjoint.length; lane++) {
        byColumn.getRow(lane, columnBuffer);
        for (int j = 0; j < columnBuffer.length; j++) {
          gradient[lane][from + j] = columnBuffer[j];
        }
      }
    }
  }
}
