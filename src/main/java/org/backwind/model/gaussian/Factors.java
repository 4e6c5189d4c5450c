package org.backwind.model.gaussian;

import java.util.Arrays;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.SymmetricEigen;
import org.backwind.linalg.Workspace;
import org.backwind.model.Correlation;

/** The matrices of a correlation's factors. A length matters only to a kernel. */
public final class Factors {
  /** Products of smaller correlations would be subnormal, which is many times slower. */
  private static final double NEGLIGIBLE = 1e-100;

  /** How closely a root must give back the unit diagonal. */
  private static final double FAITHFUL = 1e-10;

  private static final int ROWS_PER_TASK = 64;

  private Factors() {}

  public static Matrix matrix(Correlation.Factor factor, double length) {
    if (factor instanceof Correlation.Kernel kernel) {
      Matrix matrix = Matrix.zeros(kernel.size(), kernel.size());
      fillLower(kernel, length, matrix);
      matrix.mirrorLower();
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

  /** Fills a matrix with a kernel's rows from {@code firstRow} on. */
  static void fill(Correlation.Kernel kernel, double length, int firstRow, Matrix into) {
    fill(kernel, length, firstRow, into, false);
  }

  /** Fills a matrix's lower triangle with a kernel's. */
  public static void fillLower(Correlation.Kernel kernel, double length, Matrix into) {
    fill(kernel, length, 0, into, true);
  }

  /** A square root, which is lower triangular unless the factor is singular. */
  static Kronecker.Part root(Correlation.Factor factor, double length) {
    Matrix matrix = matrix(factor, length);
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
    Parallel.forRanges(
        into.rows(),
        ROWS_PER_TASK,
        (from, to) -> {
          double[] row = new double[kernel.size()];
          for (int i = from; i < to; i++) {
            for (int j = 0; j < (lower ? i + 1 : row.length); j++) {
              double value = kernel.shape().correlation(kernel.distance(firstRow + i, j) / length);
              row[j] = Math.abs(value) < NEGLIGIBLE ? 0 : value;
            }
            into.putRow(i, row);
          }
        });
  }
}
