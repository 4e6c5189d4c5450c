package org.backwind.model;

import java.util.List;
import java.util.function.UnaryOperator;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;

/** Something known besides the observations. A vector holds element by element. */
public sealed interface Condition {
  /** Where the job states it, as a JSON pointer. */
  String pointer();

  /** The expressions that it constrains. */
  default List<Expression> expressions() {
    if (this instanceof Inequality inequality) {
      return List.of(inequality.lesser, inequality.greater);
    }
    if (this instanceof Noisy noisy) {
      return noisy.parameters;
    }
    return List.of(this instanceof Exact exact ? exact.difference : ((LogLikelihood) this).terms);
  }

  /** The condition with each of its expressions rewritten. */
  default Condition map(UnaryOperator<Expression> rewrite) {
    List<Expression> parts = expressions().stream().map(rewrite).toList();
    if (this instanceof Inequality inequality) {
      return new Inequality(pointer(), parts.get(0), parts.get(1), inequality.strict);
    }
    if (this instanceof Noisy noisy) {
      return new Noisy(pointer(), noisy.data, noisy.family, parts);
    }
    return this instanceof Exact
        ? new Exact(pointer(), parts.get(0))
        : new LogLikelihood(pointer(), parts.get(0));
  }

  /** {@code difference == 0}, where the difference is the left side less the right, as written. */
  record Exact(String pointer, Expression difference) implements Condition {}

  /** {@code lesser < greater}, or {@code <=} unless strict, which matters for discrete values. */
  record Inequality(String pointer, Expression lesser, Expression greater, boolean strict)
      implements Condition {}

  /** {@code data ~ family(parameters)}, with the parameters as in a {@link Prior}. */
  record Noisy(String pointer, double[] data, Family family, List<Expression> parameters)
      implements Condition {}

  /** Terms that are summed into the log density. */
  record LogLikelihood(String pointer, Expression terms) implements Condition {}
}
