package org.backwind.model.gaussian;

import java.util.Arrays;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.SymmetricEigen;
import org.backwind.linalg.Workspace;
import org.backwind.model.Correlation;
import org.backwind.model.KernelShape;

/** The matrices of a correlation's factors. A length matters only to a kernel. */
public final class Factors {
  /** Products of smaller correlations would be subnormal, which is many times slower. */
  private static final double NEGLIGIBLE = 1e-100;

  /** How closely a root must give back the unit diagonal. */
  private static final double FAITHFUL = 1e-10;

  private static final int ROWS_PER_TASK = 64;

  private Factors() {}

  public static Matrix matrix(Correlation.Factor factor, double length) {
    Matrix matrix = lower(factor, length);
    if (factor instanceof Correlation.Kernel) {
      matrix.mirrorLower();
    }
    return matrix;
  }

  /** Right in its lower triangle at least. */
  private static Matrix lower(Correlation.Factor factor, double length) {
    if (factor instanceof Correlation.Kernel kernel) {
      Matrix matrix = Matrix.zeros(kernel.size(), kernel.size());
      fillLower(kernel, length, matrix);
      return matrix;
    }
    return factor instanceof Correlation.Given given
        ? Matrix.of(given.matrix())
        : Matrix.identity(factor.size());
  }

  /** The length of each factor, from those of the kernels alone; NaN for the other factors. */
  public static double[] lengths(Correlation correlation, double[] kernelLengths) {
    double[] lengths = new double[correlation.factors().size()];
    for (int f = 0, kernel = 0; f < lengths.length; f++) {
      boolean isKernel = correlation.factors().get(f) instanceof Correlation.Kernel;
      lengths[f] = isKernel ? kernelLengths[kernel++] : Double.NaN;
    }
    return lengths;
  }

  /** Fills a matrix with the leading columns of a kernel's rows from {@code firstRow} on. */
  static void fill(Correlation.Kernel kernel, double length, int firstRow, Matrix into) {
    fill(kernel, length, firstRow, into, false);
  }

  /** Fills a matrix's lower triangle with a kernel's. */
  public static void fillLower(Correlation.Kernel kernel, double length, Matrix into) {
    fill(kernel, length, 0, into, true);
  }

  /** A square root, which is lower triangular unless the factor is singular. */
  static Kronecker.Part root(Correlation.Factor factor, double length) {
    Matrix matrix = lower(factor, length);
    if (Cholesky.factor(matrix)) {
      return new Kronecker.Triangle(matrix);
    }
    matrix.close();
    return new Kronecker.Full(
        Workspace.keeping(
            () -> {
              // Pivoting is quick, but magnifies any digits that a user's matrix has lost.
              Matrix root = Cholesky.pivotedRoot(matrix(factor, length));
              boolean faithful =
                  Arrays.stream(root.rowSquares()).allMatch(one -> Math.abs(one - 1) < FAITHFUL);
              return faithful ? root : clippedRoot(matrix(factor, length));
            }));
  }

  private static Matrix clippedRoot(Matrix matrix) {
    SymmetricEigen eigen = SymmetricEigen.of(matrix);
    double noise = matrix.rows() * Math.ulp(eigen.values()[matrix.rows() - 1]);
    eigen
        .vectors()
        .scaleRows(Arrays.stream(eigen.values()).map(v -> v > noise ? Math.sqrt(v) : 0).toArray());
    return eigen.vectors().t();
  }

  private static void fill(
      Correlation.Kernel kernel, double length, int firstRow, Matrix into, boolean lower) {
    // With the coordinates axis by axis, the compiler vectorises the distances.
    double[][] axes = new double[kernel.points()[0].length][into.columns()];
    for (int j = 0; j < into.columns(); j++) {
      for (int axis = 0; axis < axes.length; axis++) {
        axes[axis][j] = kernel.points()[j][axis];
      }
    }
    Parallel.forRanges(
        into.rows(),
        ROWS_PER_TASK,
        (from, to) -> {
          double[] row = new double[into.columns()];
          for (int i = from; i < to; i++) {
            int count = lower ? i + 1 : row.length;
            distances(kernel.points()[firstRow + i], axes, length, row, count);
            correlate(kernel.shape(), row, count);
            into.putRow(i, row);
          }
        });
  }

  private static void distances(
      double[] point, double[][] axes, double unit, double[] into, int count) {
    Arrays.fill(into, 0, count, 0);
    for (int axis = 0; axis < axes.length; axis++) {
      double own = point[axis];
      double[] others = axes[axis];
      for (int j = 0; j < count; j++) {
        into[j] += (own - others[j]) * (own - others[j]);
      }
    }
    for (int j = 0; j < count; j++) {
      into[j] = Math.sqrt(into[j]) / unit;
    }
  }

  private static void correlate(KernelShape shape, double[] distances, int count) {
    for (int j = 0; j < count; j++) {
      double value = shape.correlation(distances[j]);
      distances[j] = Math.abs(value) < NEGLIGIBLE ? 0 : value;
    }
  }
}
