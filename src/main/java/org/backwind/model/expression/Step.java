package org.backwind.model.expression;

/** One node's share of a tape's two sweeps. */
public interface Step {
  /** Computes the node's value from its arguments' values. */
  void forward();

  /**
   * Adds the node's adjoint, times its Jacobian, to the adjoints of its differentiated arguments.
   */
  void backward();
}
