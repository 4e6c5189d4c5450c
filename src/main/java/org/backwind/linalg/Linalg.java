package org.backwind.linalg;

import java.util.SplittableRandom;
import org.bytedeco.openblas.global.openblas;
import org.nd4j.linalg.api.memory.MemoryManager;
import org.nd4j.linalg.factory.Nd4j;

/** Loads the native libraries. */
public final class Linalg {
  /** The distance from 1 to the next double. */
  public static final double EPSILON = Math.ulp(1.0);

  /** Some builds of OpenBLAS factor wrongly, with no error, from about 50 rows upward. */
  private static final int CHECK_SIZE = 200;

  static {
    // ND4J sets a thread count of its own as it starts, so it must start first.
    Nd4j.getBlasWrapper();
    openblas.blas_set_num_threads(1);
    VectorApi.load();
  }

  private Linalg() {}

  /** Loads the libraries now, and refuses to go on if they cannot factor a matrix correctly. */
  public static void start() {
    double[] values = new SplittableRandom(1).doubles(CHECK_SIZE * CHECK_SIZE).toArray();
    try (Matrix root = Matrix.of(CHECK_SIZE, CHECK_SIZE, values);
        Matrix matrix = Matrix.identity(CHECK_SIZE)) {
      Blas.gemm(1, root, root.t(), 1, matrix);
      try (Matrix factor = matrix.copy()) {
        boolean factored = Cholesky.factor(factor);
        double size = matrix.sumOfSquares();
        Blas.gemm(-1, factor, factor.t(), 1, matrix);
        double residual = Math.sqrt(matrix.sumOfSquares() / size);
        if (!factored || !(residual < CHECK_SIZE * EPSILON)) {
          throw new IllegalStateException(
              "OpenBLAS gives a wrong Cholesky factor on this processor: its relative residual is "
                  + residual);
        }
      }
    }
  }

  /** Loads the libraries if they are not loaded yet. */
  static MemoryManager memory() {
    return Nd4j.getMemoryManager();
  }
}
