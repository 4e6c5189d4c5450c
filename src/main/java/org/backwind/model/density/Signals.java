package org.backwind.model.density;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Panels;

/**
 * The two blocks of columns of a sensitivity, laid out to multiply several lanes at once.
 *
 * @param <A> the type of array that holds a signal
 */
final class Signals<A> {
  private final List<Panels<A>> blocks;
  private final int split;

  Signals(Matrix sensitivity, int split, Function<Matrix, Panels<A>> layOut) {
    this.split = split;
    blocks =
        Stream.of(sensitivity.columns(0, split), sensitivity.columns(split, sensitivity.columns()))
            .limit(split < sensitivity.columns() ? 2 : 1)
            .map(layOut)
            .toList();
  }

  long entries() {
    return blocks.stream().mapToLong(Panels::entries).sum();
  }

  /** The scratch space of one thread. */
  final class Products {
    private final List<Panels<A>.Multiplier> multipliers;

    Products(int lanes) {
      multipliers = blocks.stream().map(panels -> panels.new Multiplier(lanes)).toList();
    }

    /**
     * Sets the signals, by block and lane. That of a second block without columns is left alone.
     */
    void apply(double[][] inputs, A[][] signals) {
      for (int block = 0; block < blocks.size(); block++) {
        multipliers.get(block).apply(inputs, block * split, signals[block]);
      }
    }

    /** Adds the derivatives by the blocks' inputs, from those by their signals. */
    void pullBack(A[][] adjoints, double[][] gradient) {
      for (int block = 0; block < blocks.size(); block++) {
        multipliers.get(block).pullBack(adjoints[block], gradient, block * split);
      }
    }
  }
}
