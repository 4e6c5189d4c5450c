package org.backwind.model.expression;

/** Known values. */
public final class Constant extends Leaf {
  private final double[] values;

  Constant(double[] values) {
    super(values.length);
    this.values = values;
  }

  public double[] values() {
    return values;
  }

  /** One element, where a single value repeats to fit. */
  public double at(int element) {
    return values[values.length == 1 ? 0 : element];
  }
}
