package org.backwind.model.expression;

import java.util.List;

/** A node without arguments, whose value the tape holds and never computes. */
abstract class Leaf extends Expression {
  Leaf(int size) {
    super(size, List.of());
  }

  @Override
  public final Expression with(List<Expression> replacements) {
    return this;
  }

  @Override
  protected final Step step(Slots slots) {
    throw new IllegalStateException("a leaf is not computed");
  }
}
