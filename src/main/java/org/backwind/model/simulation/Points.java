package org.backwind.model.simulation;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.backwind.linalg.Parallel;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Product;
import org.backwind.model.expression.Reference;
import org.backwind.model.expression.Tape;

/**
 * Several joint values of some variables.
 *
 * @param variables for each one, its values as point × element
 */
public record Points(int count, Map<String, double[]> variables) {
  private static final int LANES = 8;
  private static final int VALUES_PER_TASK = 1 << 16;

  /** An expression's values, of which a constant keeps only one set. */
  public record Values(double[] data, int size, boolean shared) {
    /** A single element repeats to fit. */
    public double at(int point, int element) {
      return data[(shared ? 0 : point * size) + (size == 1 ? 0 : element)];
    }
  }

  public Values values(Expression expression) {
    return expression instanceof Constant constant
        ? new Values(constant.values(), constant.size(), true)
        : new Values(evaluate(expression), expression.size(), false);
  }

  /** As point × element. Callers do not write to it, since it may be a variable's own. */
  public double[] evaluate(Expression expression) {
    // A tape multiplies by a matrix one point at a time, so products are taken out and done whole.
    Points extended = new Points(count, new HashMap<>(variables));
    Map<Expression, Expression> rebuilt = new HashMap<>();
    for (Expression node : Expressions.nodes(List.of(expression))) {
      List<Expression> arguments =
          node.arguments().stream().map(a -> rebuilt.getOrDefault(a, a)).toList();
      if (node instanceof Product product) {
        String name = "\0product " + rebuilt.size();
        double[] vectors = extended.onTape(arguments.get(0));
        extended.variables.put(name, HeapProducts.of(product.matrix(), vectors));
        rebuilt.put(node, Expressions.reference(name, node.size()));
      } else if (!arguments.equals(node.arguments())) {
        rebuilt.put(node, node.with(arguments));
      }
    }
    return extended.onTape(rebuilt.getOrDefault(expression, expression));
  }

  private double[] of(String variable) {
    return Objects.requireNonNull(variables.get(variable), variable);
  }

  private double[] onTape(Expression expression) {
    if (expression instanceof Reference reference) {
      return of(reference.name());
    }
    double[] values = new double[Math.multiplyExact(count, expression.size())];
    int widest =
        Expressions.nodes(List.of(expression)).stream().mapToInt(Expression::size).max().orElse(1);
    Parallel.forRanges(
        count,
        Math.max(8 * LANES, VALUES_PER_TASK / widest),
        (from, to) -> fill(expression, from, to, values));
    return values;
  }

  private void fill(Expression expression, int from, int to, double[] into) {
    Set<String> used = Expressions.variables(expression);
    Tape tape = new Tape(List.of(expression), Math.min(LANES, to - from));
    double[][] output = tape.slots(expression).value();
    for (int first = from; first < to; first += LANES) {
      int lanes = Math.min(LANES, to - first);
      for (String name : used) {
        double[] values = of(name);
        for (int lane = 0; lane < lanes; lane++) {
          tape.set(name, lane, values, (first + lane) * (values.length / count));
        }
      }
      tape.forward();
      for (int lane = 0; lane < lanes; lane++) {
        System.arraycopy(
            output[lane], 0, into, (first + lane) * expression.size(), expression.size());
      }
    }
  }
}
