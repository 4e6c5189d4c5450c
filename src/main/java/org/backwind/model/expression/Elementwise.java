package org.backwind.model.expression;

import java.util.List;

/** A function applied element by element. An argument with a single value repeats to fit. */
public final class Elementwise extends Expression {
  private final ElementFunction function;

  Elementwise(ElementFunction function, int size, List<Expression> arguments) {
    super(size, arguments);
    this.function = function;
  }

  public ElementFunction function() {
    return function;
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new Elementwise(function, size(), replacements);
  }

  @Override
  protected Step step(Slots slots) {
    return function.step(slots);
  }
}
