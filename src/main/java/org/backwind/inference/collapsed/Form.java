package org.backwind.inference.collapsed;

import java.util.List;
import java.util.function.IntConsumer;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.linalg.Matrix;
import org.backwind.model.expression.Expression;

/** One way to integrate the state out. It is shared by all threads, and its heavy work is lazy. */
interface Form {
  /** The expressions that its evaluators read from their {@link Inputs}. */
  List<Expression> inputs();

  /** The operations that a value and its gradient take. */
  double flops();

  Evaluator evaluator();

  /** Belongs to one thread. After an evaluation, at most one of the other methods may be called. */
  interface Evaluator {
    /** log p(values | hyperparameters), up to a constant if a prior is flat; −∞ where undefined. */
    double evaluate(Inputs inputs);

    /** Adds the derivatives of the last evaluation. */
    void differentiate(Inputs inputs);

    /**
     * Draws the z of all the {@link Part}s, end to end, given the values. It takes many draws at
     * once, so that their large products are between matrices.
     *
     * @param evaluate sets the inputs to those of a row of z, and evaluates them
     */
    void draw(Inputs inputs, IntConsumer evaluate, ContinuousSampler normal, Matrix z);

    /** A bound on the rounding error of the last evaluation, in rounding units. */
    double rounding();
  }
}
