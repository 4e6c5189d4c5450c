package org.backwind.model.expression;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.backwind.linalg.MatrixSource;

/** Builds and walks expressions. An operation on constants gives a {@link Constant}. */
public final class Expressions {
  private Expressions() {}

  public static Constant constant(double... values) {
    return new Constant(values);
  }

  public static Reference reference(String name, int size) {
    return new Reference(name, size);
  }

  /** Applies a function to arguments that have one size, or a single value. */
  public static Expression apply(ScalarFunction function, Expression... arguments) {
    return elementwise(function, arguments);
  }

  public static Expression apply(Operator operator, Expression... arguments) {
    return elementwise(operator, arguments);
  }

  private static Expression elementwise(ElementFunction function, Expression... arguments) {
    int size = 1;
    for (Expression argument : arguments) {
      if (argument.size() != 1 && size != 1 && argument.size() != size) {
        throw new IllegalArgumentException("sizes " + size + " and " + argument.size() + " differ");
      }
      size = Math.max(size, argument.size());
    }
    return folded(new Elementwise(function, size, List.of(arguments)));
  }

  public static Expression add(Expression a, Expression b) {
    return apply(Operator.ADD, a, b);
  }

  public static Expression subtract(Expression a, Expression b) {
    return apply(Operator.SUBTRACT, a, b);
  }

  public static Expression multiply(Expression a, Expression b) {
    return apply(Operator.MULTIPLY, a, b);
  }

  public static Expression divide(Expression a, Expression b) {
    return apply(Operator.DIVIDE, a, b);
  }

  public static Expression reduce(Reduction.Kind kind, Expression vector) {
    return vector.size() == 1 ? vector : folded(new Reduction(kind, vector));
  }

  public static Expression sum(Expression vector) {
    return reduce(Reduction.Kind.SUM, vector);
  }

  public static Expression gather(Expression source, int... positions) {
    return gather(List.of(source), positions);
  }

  /** Picks from several vectors as if they were laid end to end. */
  public static Expression gather(List<Expression> sources, int[] positions) {
    return folded(new Gather(sources, positions));
  }

  /** All but the last element. */
  public static Expression leading(Expression vector) {
    return gather(vector, IntStream.range(0, vector.size() - 1).toArray());
  }

  public static Expression concatenate(List<Expression> parts) {
    int size = parts.stream().mapToInt(Expression::size).sum();
    return parts.size() == 1 ? parts.get(0) : gather(parts, IntStream.range(0, size).toArray());
  }

  /** The vector with the elements at {@code positions} replaced, in order, by {@code values}. */
  public static Expression replace(Expression vector, int[] positions, Expression values) {
    int[] picks = IntStream.range(0, vector.size()).toArray();
    for (int k = 0; k < positions.length; k++) {
      picks[positions[k]] = vector.size() + (values.size() == 1 ? 0 : k);
    }
    return gather(List.of(vector, values), picks);
  }

  /** Repeats a single value to fit; any other vector is returned as it is. */
  public static Expression repeat(Expression vector, int size) {
    return vector.size() == size ? vector : gather(vector, new int[size]);
  }

  public static Expression product(MatrixSource matrix, Expression vector) {
    return folded(new Product(matrix, repeat(vector, matrix.columns())));
  }

  /** The value at one point. For many points, keep a {@link Tape}. */
  public static double[] evaluate(Expression expression, Map<String, double[]> variables) {
    Tape tape = new Tape(List.of(expression), 1);
    for (String name : variables(expression)) {
      tape.set(name, 0, Objects.requireNonNull(variables.get(name), name), 0);
    }
    tape.forward();
    return tape.slots(expression).value()[0].clone();
  }

  /** The names of the variables that an expression uses. */
  public static Set<String> variables(Expression expression) {
    Set<String> names = new LinkedHashSet<>();
    for (Expression node : nodes(List.of(expression))) {
      if (node instanceof Reference reference) {
        names.add(reference.name());
      }
    }
    return names;
  }

  /** The expression with some variables replaced by expressions of the same size. */
  public static Expression substitute(
      Expression expression, Map<String, ? extends Expression> replacements) {
    return substitute(expression, replacements, new HashMap<>());
  }

  /**
   * The same for one of several expressions, which go on sharing their parts.
   *
   * @param rebuilt what earlier calls made of each part; their replacements must still hold
   */
  public static Expression substitute(
      Expression expression,
      Map<String, ? extends Expression> replacements,
      Map<Expression, Expression> rebuilt) {
    for (Expression node : nodes(List.of(expression))) {
      Expression replacement = node instanceof Reference r ? replacements.get(r.name()) : null;
      List<Expression> arguments =
          node.arguments().stream().map(a -> rebuilt.getOrDefault(a, a)).toList();
      if (replacement != null) {
        rebuilt.put(node, replacement);
      } else if (!rebuilt.containsKey(node) && !arguments.equals(node.arguments())) {
        rebuilt.put(node, folded(node.with(arguments)));
      }
    }
    return rebuilt.getOrDefault(expression, expression);
  }

  /** Every node once, each after its arguments. */
  public static List<Expression> nodes(List<Expression> roots) {
    List<Expression> order = new ArrayList<>();
    Set<Expression> opened = new HashSet<>();
    Set<Expression> listed = new HashSet<>();
    Deque<Expression> stack = new ArrayDeque<>(roots);
    while (!stack.isEmpty()) {
      Expression node = stack.getFirst();
      if (opened.add(node)) {
        for (int k = node.arguments().size() - 1; k >= 0; k--) {
          stack.push(node.arguments().get(k));
        }
      } else if (listed.add(stack.pop())) {
        order.add(node);
      }
    }
    return order;
  }

  private static Expression folded(Expression node) {
    boolean known = node.arguments().stream().allMatch(Constant.class::isInstance);
    return known ? new Constant(evaluate(node, Map.of())) : node;
  }
}
