package org.backwind.inference.analytic;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.backwind.linalg.Matrix;
import org.backwind.model.Correlation;
import org.backwind.model.KernelShape;
import org.backwind.model.gaussian.Factors;
import org.backwind.model.gaussian.Kronecker;
import org.jspecify.annotations.Nullable;

/**
 * A cut of some elements of the state into slabs of equal width, such as the time steps of a
 * gridded flux, so that their correlation is outer ⊗ inner.
 *
 * @param slab for each element of the state its slab, or −1 if it takes no part
 * @param cell for each element its place within its slab
 * @param block the correlation, if there is one
 * @param axis the factor that is the outer one, or −1 if the slabs are independent
 */
record Slabs(
    int count, int width, int[] slab, int[] cell, BlockPrior.@Nullable Block block, int axis) {
  private static final int INDEPENDENT_WIDTH = 1024;

  /** The cuts worth trying: none at all, and along each factor. */
  static List<Slabs> candidates(int size, int[] elements, BlockPrior.@Nullable Block block) {
    List<Slabs> candidates = new ArrayList<>();
    candidates.add(cut(size, elements, 1, elements.length, block, -1));
    if (block == null && elements.length > 2 * INDEPENDENT_WIDTH) {
      candidates.add(
          cut(
              size,
              elements,
              (elements.length - 1) / INDEPENDENT_WIDTH + 1,
              INDEPENDENT_WIDTH,
              null,
              -1));
    } else if (block != null && block.correlation().factors().size() > 1) {
      int faster = elements.length;
      for (int axis = 0; axis < block.correlation().factors().size(); axis++) {
        int count = block.correlation().factors().get(axis).size();
        faster /= count;
        candidates.add(cut(size, elements, count, faster, block, axis));
      }
    }
    return candidates;
  }

  /** The slab changes every {@code faster} elements, and starts again after {@code count}. */
  private static Slabs cut(
      int size, int[] elements, int count, int faster, BlockPrior.@Nullable Block block, int axis) {
    int[] slab = new int[size];
    int[] cell = new int[size];
    Arrays.fill(slab, -1);
    int width = 0;
    for (int k = 0; k < elements.length; k++) {
      slab[elements[k]] = k / faster % count;
      cell[elements[k]] = k / faster / count * faster + k % faster;
      width = Math.max(width, cell[elements[k]] + 1);
    }
    return new Slabs(count, width, slab, cell, block, axis);
  }

  boolean coupled() {
    return block != null
        && axis >= 0
        && !(block.correlation().factors().get(axis) instanceof Correlation.Identity);
  }

  /** Whether the slabs form a Markov chain, if their times are in order. */
  boolean exponentialInTime() {
    return block != null
        && axis >= 0
        && block.correlation().factors().get(axis) instanceof Correlation.Kernel kernel
        && kernel.shape() == KernelShape.EXPONENTIAL
        && kernel.points()[0].length == 1;
  }

  /** The correlation between slabs, or null if they are independent. */
  @Nullable Matrix outer() {
    if (block == null || !coupled()) {
      return null;
    }
    double length = Factors.lengths(block.correlation(), block.lengths())[axis];
    return Factors.matrix(block.correlation().factors().get(axis), length);
  }

  /** The correlation within a slab, of elements that have a block. */
  Kronecker inner() {
    return withinSlab(Objects.requireNonNull(block).matrix().get());
  }

  /** Its Cholesky factor, if it has one and that pays for itself on so many vectors. */
  @Nullable Kronecker innerTriangle(int vectors) {
    int largest = Math.min(vectors, Kronecker.LARGEST_HELD_KERNEL);
    if (block == null
        || block.correlation().factors().stream()
            .anyMatch(f -> !(f instanceof Correlation.Identity) && f.size() > largest)) {
      return null;
    }
    Kronecker root = withinSlab(block.root().get());
    return root.triangular() ? root : null;
  }

  private Kronecker withinSlab(Kronecker whole) {
    return axis < 0 ? whole : whole.without(axis);
  }

  /** The multiplications that the inner correlation costs for each element. */
  double innerFlops() {
    return block == null ? 0 : block.flops() - (coupled() ? count : 0);
  }
}
