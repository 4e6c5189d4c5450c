package org.backwind.linalg;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import jdk.incubator.vector.FloatVector;

/**
 * What {@link Panels} does differently in floats and in doubles. Each has its own class, with one
 * length of vector, because the JIT keeps vectors in registers only where it sees a single type.
 *
 * @param <A> the type of array that holds a product
 */
interface Kernel<A> {
  /**
   * The lanes of one call, each with two vectors of sums. AVX2 has only sixteen registers, and half
   * as many lanes leave room in them for the operands.
   */
  int LANES = FloatVector.SPECIES_PREFERRED.vectorBitSize() == 256 ? 4 : 8;

  /** Where the processor has no fused multiply-add, Java would imitate it in BigDecimal. */
  boolean FUSED =
      Boolean.parseBoolean(
          ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
              .getVMOption("UseFMA")
              .getValue());

  /** A few rows of a matrix, in the columns that matter there. */
  @FunctionalInterface
  interface Strip<A> {
    /**
     * Sets {@code y[l][top…]} to the strip times each lane of x, which is one of an {@link
     * Operand}'s arrays, for l from {@code lane} on.
     */
    void multiply(A x, A[] y, int lane, int top);
  }

  /** The rows of a strip: two of the processor's widest vectors. */
  int height();

  /** Takes the entries of {@link #height} rows in some columns. */
  Strip<A> strip(double[][] rows, int[] columns);

  A[] arrays(int count, int length);

  /** Turns {@code values[from…]} into a lane of an operand. */
  void load(double[] values, int from, A into);

  /**
   * Adds element k of a product, of an operand that was not loaded, to {@code into[from + at[k]]}.
   */
  void scatter(A product, int[] at, double[] into, int from);
}
