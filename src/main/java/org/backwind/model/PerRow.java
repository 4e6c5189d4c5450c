package org.backwind.model;

import java.util.function.UnaryOperator;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * A value for each row of the observations: row i takes {@code source[elements[i]]}.
 *
 * @param elements null if the source has a single value, or one for each row
 */
public record PerRow(Expression source, int @Nullable [] elements) {
  public static PerRow of(double... values) {
    return new PerRow(Expressions.constant(values), null);
  }

  public int element(int row) {
    if (elements != null) {
      return elements[row];
    }
    return source.size() == 1 ? 0 : row;
  }

  PerRow map(UnaryOperator<Expression> rewrite) {
    return new PerRow(rewrite.apply(source), elements);
  }
}
