package org.backwind.inference.summary;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;

/** Cuts an expression at its largest parts of some kind, such as the affine ones. */
public final class Parts {
  private Parts() {}

  /** The parts that pass a test and lie within no other that does. Constants are not parts. */
  public static List<Expression> largest(Expression expression, Predicate<Expression> test) {
    List<Expression> parts = new ArrayList<>();
    Set<Expression> reached = new HashSet<>();
    reached.add(expression);
    List<Expression> nodes = Expressions.nodes(List.of(expression));
    for (int k = nodes.size() - 1; k >= 0; k--) {
      Expression node = nodes.get(k);
      if (reached.contains(node) && !(node instanceof Constant)) {
        if (test.test(node)) {
          parts.add(0, node);
        } else {
          reached.addAll(node.arguments());
        }
      }
    }
    return parts;
  }

  /** The expression with some of its nodes replaced by others of the same size. */
  public static Expression replace(
      Expression expression, Map<Expression, Expression> replacements) {
    Map<Expression, Expression> rebuilt = new HashMap<>(replacements);
    for (Expression node : Expressions.nodes(List.of(expression))) {
      if (!rebuilt.containsKey(node)) {
        rebuilt.put(
            node,
            node.with(node.arguments().stream().map(a -> rebuilt.getOrDefault(a, a)).toList()));
      }
    }
    return rebuilt.getOrDefault(expression, expression);
  }
}
