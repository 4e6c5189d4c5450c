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

  int arity() {
    return arguments.length;
  }

  /** Adds adjoint × partial to an argument's adjoint, summed if its single value was repeated. */
  void passBack(int position, int lane, double[] partial) {
    double[] from = adjoint()[lane];
    double[] into = arguments[position].adjoint()[lane];
    // The branch that where() did not take may hold NaN, and must not leak it.
    if (into.length == from.length) {
      for (int i = 0; i < from.length; i++) {
        if (from[i] != 0) {
          into[i] += from[i] * partial[i];
        }
      }
    } else {
      double sum = 0;
      for (int i = 0; i < from.length; i++) {
        if (from[i] != 0) {
          sum += from[i] * partial[i];
        }
      }
      into[0] += sum;
    }
  }

  public Slots argument(int position) {
    return arguments[position];
  }
}
