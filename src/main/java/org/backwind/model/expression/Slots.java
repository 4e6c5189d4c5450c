package org.backwind.model.expression;

import java.util.Arrays;
import org.backwind.linalg.Vectors;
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

  /** An argument's value, or if that is shorter than some room, the room filled with it. */
  public double[] repeated(int position, int lane, double[] room) {
    double[] own = arguments[position].value[lane];
    if (own.length == room.length) {
      return own;
    }
    Arrays.fill(room, own[0]);
    return room;
  }

  /** Adds to an argument's adjoint, if it has one, summing if its single value was repeated. */
  public void addAdjoint(int position, int lane, double factor, double[] terms) {
    double[][] into = arguments[position].adjoint;
    if (into != null && into[lane].length == terms.length) {
      Vectors.addScaled(factor, terms, into[lane]);
    } else if (into != null) {
      into[lane][0] += factor * Vectors.sum(terms);
    }
  }

  /** Adds adjoint × partial to an argument's adjoint, in the same way. */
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
