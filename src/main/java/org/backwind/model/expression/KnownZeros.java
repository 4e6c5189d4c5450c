package org.backwind.model.expression;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Finds the values that a factor of zero holds at zero, as in {@code spread * inventory}. */
public final class KnownZeros {
  private KnownZeros() {}

  /** Their positions, ascending, once a single value has been repeated to this size. */
  public static int[] of(Expression expression, int size) {
    Map<Expression, Expression> factors = new HashMap<>();
    for (Expression node : Expressions.nodes(List.of(expression))) {
      boolean keepsZeros =
          node instanceof Gather
              || (node instanceof Elementwise operation
                  && (operation.function() == Operator.MULTIPLY
                      || operation.function() == Operator.DIVIDE));
      if (keepsZeros) {
        factors.put(node, node.with(node.arguments().stream().map(factors::get).toList()));
      } else {
        Expression one = Expressions.constant(1);
        factors.put(node, node instanceof Constant ? node : Expressions.repeat(one, node.size()));
      }
    }
    double[] known =
        Expressions.evaluate(Objects.requireNonNull(factors.get(expression)), Map.of());
    return IntStream.range(0, size).filter(i -> known[known.length == 1 ? 0 : i] == 0).toArray();
  }

  /** The expression with a number at such positions. */
  public static Expression with(Expression expression, int size, int[] positions, double value) {
    return positions.length == 0
        ? expression
        : Expressions.replace(
            Expressions.repeat(expression, size), positions, Expressions.constant(value));
  }
}
