package org.backwind.linalg;

import com.sun.jna.Function;
import com.sun.jna.Platform;
import java.util.SplittableRandom;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.openblas.global.openblas;
import org.nd4j.linalg.api.memory.enums.MemoryKind;
import org.nd4j.linalg.factory.Nd4j;

/** Loads the native libraries. */
public final class Linalg {
  /** The distance from 1 to the next double. */
  public static final double EPSILON = Math.ulp(1.0);

  /** Some builds of OpenBLAS factor wrongly, with no error, from about 50 rows upward. */
  private static final int CHECK_SIZE = 200;

  private static final long HUGE_PAGE = 1 << 21;
  private static final int MADV_HUGEPAGE = 14;

  private static final String VECTORS = "jdk.incubator.vector";

  static {
    // ND4J sets a thread count of its own as it starts, so it must start first.
    Nd4j.getBlasWrapper();
    openblas.blas_set_num_threads(1);
    loadVectors();
  }

  /**
   * The Vector API needs {@code --add-modules}, which a jar's manifest cannot give. The manifest
   * can export the method by which the JVM loads its own modules late, so the jar needs no flag.
   */
  private static void loadVectors() {
    if (ModuleLayer.boot().findModule(VECTORS).isEmpty()) {
      try {
        Class.forName("jdk.internal.module.Modules")
            .getMethod("loadModule", String.class)
            .invoke(null, VECTORS);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("Start Java with --add-modules " + VECTORS, e);
      }
    }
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

  /** Memory that is not zeroed, which ND4J's buffers would be, on one thread. */
  static Pointer allocate(long bytes) {
    Pointer memory = Nd4j.getMemoryManager().allocate(bytes, MemoryKind.HOST, false);
    if (bytes >= 2 * HUGE_PAGE && Platform.isLinux()) {
      // As NumPy does. A huge page takes one fault in place of 512, and a refusal does no harm.
      long first = (memory.address() + HUGE_PAGE - 1) & -HUGE_PAGE;
      Object[] arguments = {first, (memory.address() + bytes - first) & -HUGE_PAGE, MADV_HUGEPAGE};
      Function.getFunction(Platform.C_LIBRARY_NAME, "madvise").invokeInt(arguments);
    }
    return memory;
  }

  static void release(Pointer memory) {
    Nd4j.getMemoryManager().release(memory, MemoryKind.HOST);
  }
}
