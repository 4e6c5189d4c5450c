package org.backwind.model.expression;

import org.jspecify.annotations.Nullable;

/**
 * The buffers that one node of a tape reads and writes. Each is indexed by lane, then by element.
 */
public final class Slots {
  final double[][] value;
  final double @Nullable [][] adjoint;
  private final Slots[] arguments;

  Slots(double[][] value, double @Nullable [][] adjoint, Slots[] arguments) {
    this.value = value;
    this.adjoint = adjoint;
    this.arguments = arguments;
  }

  public int lanes() {
    return value.length;
  }

  public double[][] value() {
    return value;
  }

  /** Whether derivatives flow through this node. */
  public boolean differentiated() {
    return adjoint != null;
  }

  public double[][] adjoint() {
    if (adjoint == null) {
      throw new IllegalStateException("this node is not differentiated");
    }
    return adjoint;
  }

  public Slots argument(int position) {
    return arguments[position];
  }
}
