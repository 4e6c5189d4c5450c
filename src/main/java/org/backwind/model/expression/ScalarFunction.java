package org.backwind.model.expression;

/** A function of a few numbers, with its partial derivatives. */
@FunctionalInterface
public interface ScalarFunction extends ElementFunction {
  /**
   * Returns the value at {@code x} and writes the derivative by each argument to {@code partials}.
   *
   * @param element the position in the vector, for a function that differs between elements
   */
  double apply(int element, double[] x, double[] partials);

  @Override
  default Step step(Slots slots) {
    return new ScalarSweep(this, slots);
  }
}
