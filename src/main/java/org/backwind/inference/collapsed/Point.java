package org.backwind.inference.collapsed;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.backwind.inference.Draws;
import org.backwind.linalg.Vectors;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Tape;

/** The inputs of a marginal likelihood at one of some draws. It belongs to one thread. */
final class Point {
  private final List<Expression> arguments;
  private final Set<String> hyperparameters = new HashSet<>();
  private final Draws draws;
  private final Tape tape;
  private final Inputs inputs;

  Point(MarginalLikelihood likelihood, Draws draws) {
    this.draws = draws;
    arguments = likelihood.arguments();
    arguments.forEach(argument -> hyperparameters.addAll(Expressions.variables(argument)));
    tape = new Tape(arguments, 1);
    inputs = new Inputs(arguments);
  }

  Inputs inputs() {
    return inputs;
  }

  /** Moves the inputs to a draw, and returns them. */
  Inputs at(int draw) {
    for (String name : hyperparameters) {
      double[] values = draws.of(name);
      tape.set(name, 0, values, draw * (values.length / draws.count()));
    }
    tape.forward();
    arguments.forEach(input -> Vectors.copy(tape.slots(input).value()[0], inputs.of(input)));
    return inputs;
  }
}
