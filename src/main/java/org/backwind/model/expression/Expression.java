package org.backwind.model.expression;

import java.util.List;

/**
 * A vector that is a function of named variables. Expressions are immutable and share their parts,
 * so they compare by identity. {@link Expressions} builds them and {@link Tape} evaluates them.
 */
public abstract class Expression {
  private final int size;
  private final List<Expression> arguments;

  protected Expression(int size, List<Expression> arguments) {
    this.size = size;
    this.arguments = List.copyOf(arguments);
  }

  public final int size() {
    return size;
  }

  public final List<Expression> arguments() {
    return arguments;
  }

  /** The same operation on other arguments of the same sizes. */
  public abstract Expression with(List<Expression> replacements);

  /** The code that computes this node for one tape, with whatever scratch space it needs. */
  protected abstract Step step(Slots slots);
}
