package org.backwind.inference.analytic;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.backwind.linalg.Matrix;
import org.jspecify.annotations.Nullable;

/** The two costly products of the m × m form, for one independent part of the prior. */
interface Projection extends AutoCloseable {
  /**
   * Adds J·B·Jᵀ to the lower triangle of a matrix, and spoils the rest. It comes first, if at all.
   */
  void addSignalCovariance(Matrix sum, DoubleConsumer progress);

  /** Adds the diagonal of B·Jᵀ·P·J·B, for a symmetric P, to a vector as long as the state. */
  void addExplainedVariance(Matrix precision, double[] sum, DoubleConsumer progress);

  @Override
  default void close() {}

  /** The cheapest projection for each correlated block, and one for all the other elements. */
  static List<Projection> of(Stack readings, BlockPrior prior) {
    List<Projection> projections = new ArrayList<>();
    BitSet independent = new BitSet();
    IntStream.range(0, prior.size()).filter(j -> prior.sd(j) > 0).forEach(independent::set);
    for (BlockPrior.Block block : prior.blocks()) {
      independent.clear(block.offset(), block.offset() + block.size());
      int[] elements = IntStream.range(block.offset(), block.offset() + block.size()).toArray();
      projections.addAll(cheapest(readings, prior, elements, block));
    }
    if (!independent.isEmpty()) {
      projections.addAll(cheapest(readings, prior, independent.stream().toArray(), null));
    }
    return projections;
  }

  private static List<Projection> cheapest(
      Stack all, BlockPrior prior, int[] elements, BlockPrior.@Nullable Block block) {
    Stack readings = all.touching(j -> Arrays.binarySearch(elements, j) >= 0);
    StreamedProjection streamed = new StreamedProjection(readings, prior, elements);
    ToDoubleFunction<Band> flops = b -> b.flops() + streamed.only(b.longRows()).flops();
    Band band =
        Band.of(readings, Slabs.candidates(prior.size(), elements, block)).stream()
            .filter(candidate -> candidate.bytes() <= Band.MOST_BYTES)
            .min(Comparator.comparingDouble(flops))
            .orElse(null);
    double banded = band == null ? Double.POSITIVE_INFINITY : flops.applyAsDouble(band);
    if (block == null
        && SparseProjection.flops(readings, elements) < Math.min(banded, streamed.flops())) {
      return List.of(new SparseProjection(readings, prior, elements));
    }
    return band != null && banded < streamed.flops()
        ? List.of(new BandedProjection(readings, prior, band), streamed.only(band.longRows()))
        : List.of(streamed);
  }
}
