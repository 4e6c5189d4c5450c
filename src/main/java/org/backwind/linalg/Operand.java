package org.backwind.linalg;

/**
 * The vectors that a kernel multiplies, with each {@link Kernel#LANES} of them in one array. Runs
 * of the lanes' elements take turns in it, so element j of one lane lies a constant distance from
 * that of the next, and the JIT merges their bounds checks. With an array for each lane, products
 * take up to a third longer.
 */
final class Operand<A> {
  /** The elements in a run. At a power of two, the lanes would compete for one set of the cache. */
  static final int RUN = 272;

  private final int length;
  private final A[] groups;

  Operand(Kernel<A> kernel, int lanes, int length) {
    this.length = length;
    groups =
        kernel.arrays(
            Tiled.pieces(lanes, Kernel.LANES), Tiled.pieces(length, RUN) * RUN * Kernel.LANES);
  }

  /** Where element j of an array's first lane lies. */
  static int place(int j) {
    return j / RUN * RUN * Kernel.LANES + j % RUN;
  }

  void set(int lane, A values) {
    A group = group(lane);
    for (int j = 0; j < length; j += RUN) {
      System.arraycopy(
          values, j, group, place(j) + lane % Kernel.LANES * RUN, Math.min(RUN, length - j));
    }
  }

  /** The array that holds a lane. */
  A group(int lane) {
    return groups[lane / Kernel.LANES];
  }
}
