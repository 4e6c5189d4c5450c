package org.backwind.model.density;

import java.util.Objects;
import org.backwind.model.Condition;
import org.backwind.model.conditioning.Conditioning;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;

/** The density is zero unless each value of {@code margin} passes a comparison with 0. */
record Wall(String pointer, Expression margin, Operator comparison) {
  /** The wall of an inequality, or of an equation among discrete variables. */
  static Wall of(Condition condition) {
    Operator comparison = Operator.EQUAL;
    if (condition instanceof Condition.Inequality inequality) {
      comparison = inequality.strict() ? Operator.GREATER : Operator.GREATER_OR_EQUAL;
    }
    return new Wall(
        condition.pointer(), Objects.requireNonNull(Conditioning.side(condition)), comparison);
  }

  Expression logDensity() {
    return Expressions.apply(
        (i, x, d) -> {
          d[0] = 0;
          return x[0] == 1 ? 0 : Double.NEGATIVE_INFINITY;
        },
        Expressions.apply(comparison, margin, Expressions.constant(0)));
  }
}
