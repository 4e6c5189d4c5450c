package org.backwind.linalg;

/**
 * What {@link Panels} does differently in floats and in doubles.
 *
 * @param <M> the type of matrix
 * @param <A> the type of array
 */
interface Precision<M extends Strided<M, A>, A> {
  Precision<Matrix, double[]> DOUBLE = new Doubles();
  Precision<FloatMatrix, float[]> SINGLE = new Floats();

  M zeros(int rows, int columns);

  A array(int length);

  /** {@code into[at + k] = values[from + picks[k]]}. */
  void gather(double[] values, int from, int[] picks, A into, int at);

  /** {@code into[from + picks[k]] += values[at + k]}. */
  void scatter(A values, int at, int[] picks, double[] into, int from);

  /** c ← a·b, or c + a·b. */
  void multiply(M a, M b, M c, boolean add);

  /** In doubles. */
  final class Doubles implements Precision<Matrix, double[]> {
    @Override
    public Matrix zeros(int rows, int columns) {
      return Matrix.zeros(rows, columns);
    }

    @Override
    public double[] array(int length) {
      return new double[length];
    }

    @Override
    public void gather(double[] values, int from, int[] picks, double[] into, int at) {
      for (int k = 0; k < picks.length; k++) {
        into[at + k] = values[from + picks[k]];
      }
    }

    @Override
    public void scatter(double[] values, int at, int[] picks, double[] into, int from) {
      for (int k = 0; k < picks.length; k++) {
        into[from + picks[k]] += values[at + k];
      }
    }

    @Override
    public void multiply(Matrix a, Matrix b, Matrix c, boolean add) {
      Blas.gemm(1, a, b, add ? 1 : 0, c);
    }
  }

  /** In floats. */
  final class Floats implements Precision<FloatMatrix, float[]> {
    @Override
    public FloatMatrix zeros(int rows, int columns) {
      return FloatMatrix.zeros(rows, columns);
    }

    @Override
    public float[] array(int length) {
      return new float[length];
    }

    @Override
    public void gather(double[] values, int from, int[] picks, float[] into, int at) {
      for (int k = 0; k < picks.length; k++) {
        into[at + k] = (float) values[from + picks[k]];
      }
    }

    @Override
    public void scatter(float[] values, int at, int[] picks, double[] into, int from) {
      for (int k = 0; k < picks.length; k++) {
        into[from + picks[k]] += values[at + k];
      }
    }

    @Override
    public void multiply(FloatMatrix a, FloatMatrix b, FloatMatrix c, boolean add) {
      Blas.gemm(1f, a, b, add ? 1f : 0f, c);
    }
  }
}
