package org.backwind.model.distribution;

import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Remembers a costly function of a shape parameter, which a whole vector usually shares. Threads
 * may race for a slot: entries are immutable, so the loser only computes again.
 */
final class Memo {
  private static final int BITS = 8;

  record Entry(double argument, double value, double slope) {}

  private final @Nullable Entry[] slots = new Entry[1 << BITS];
  private final DoubleUnaryOperator function;
  private final DoubleUnaryOperator derivative;

  Memo(DoubleUnaryOperator function, DoubleUnaryOperator derivative) {
    this.function = function;
    this.derivative = derivative;
  }

  Entry at(double x) {
    int slot = (Double.hashCode(x) * 0x9E3779B9) >>> (Integer.SIZE - BITS);
    Entry entry = slots[slot];
    if (entry == null || entry.argument != x) {
      entry = new Entry(x, function.applyAsDouble(x), derivative.applyAsDouble(x));
      slots[slot] = entry;
    }
    return entry;
  }
}
