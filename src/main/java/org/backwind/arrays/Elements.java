package org.backwind.arrays;

import java.util.function.DoubleUnaryOperator;

/** A flat sequence of numbers that any number of threads may read at any position. */
@FunctionalInterface
public interface Elements {
  void read(long first, int count, double[] into, int at);

  static Elements of(double[] values) {
    return (first, count, into, at) -> System.arraycopy(values, (int) first, into, at, count);
  }

  default Elements map(DoubleUnaryOperator function) {
    return (first, count, into, at) -> {
      read(first, count, into, at);
      for (int i = at; i < at + count; i++) {
        into[i] = function.applyAsDouble(into[i]);
      }
    };
  }
}
