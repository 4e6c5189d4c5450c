package org.backwind.model.expression;

/** What an {@link Elementwise} applies: an {@link Operator}, or any {@link ScalarFunction}. */
public interface ElementFunction {
  /** The code that applies it on one tape. */
  Step step(Slots slots);
}
