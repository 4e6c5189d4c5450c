package org.backwind.model.conditioning;

import static org.backwind.model.expression.Expressions.add;
import static org.backwind.model.expression.Expressions.apply;
import static org.backwind.model.expression.Expressions.constant;
import static org.backwind.model.expression.Expressions.divide;
import static org.backwind.model.expression.Expressions.multiply;
import static org.backwind.model.expression.Expressions.subtract;

import java.util.Arrays;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Elementwise;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Operator;
import org.jspecify.annotations.Nullable;

/**
 * One step of isolating a variable: the value that an operator's argument must have for the result
 * to equal a target. The value is NaN where there is none.
 *
 * @param slope the derivative of the result by that argument, up to its sign
 * @param twoRoots whether the negative of the value is a root too
 */
record Inverse(Expression value, Expression slope, boolean twoRoots) {
  private static final Expression ONE = constant(1);

  static @Nullable Inverse of(Elementwise node, int argument, Expression target) {
    if (!(node.function() instanceof Operator operator)) {
      return null;
    }
    Expression other = node.arguments().get(node.arguments().size() - 1 - argument);
    boolean first = argument == 0;
    return switch (operator) {
      case ADD -> single(subtract(target, other), ONE);
      case SUBTRACT -> single(first ? add(target, other) : subtract(other, target), ONE);
      case NEGATE -> single(apply(Operator.NEGATE, target), ONE);
      case MULTIPLY -> single(divide(target, other), other);
      case DIVIDE ->
          first
              ? single(multiply(target, other), divide(ONE, other))
              : single(divide(other, target), divide(multiply(target, target), other));
      case EXP -> single(apply(Operator.LOG, target), target);
      case LOG -> single(apply(Operator.EXP, target), divide(ONE, apply(Operator.EXP, target)));
      case SQRT -> single(multiply(nonNegative(target), target), divide(ONE, target));
      case ABS -> new Inverse(nonNegative(target), ONE, true);
      case POWER -> first ? root(target, other) : logarithm(target, other);
      default -> null;
    };
  }

  private static @Nullable Inverse root(Expression target, Expression exponent) {
    boolean even = false;
    Expression value = apply(Operator.POWER, nonNegative(target), divide(ONE, exponent));
    if (exponent instanceof Constant known) {
      if (Arrays.stream(known.values()).distinct().count() > 1 || known.at(0) == 0) {
        return null;
      }
      even = known.at(0) % 2 == 0;
      if (Math.abs(known.at(0) % 2) == 1) {
        Expression size = apply(Operator.ABS, target);
        value = multiply(target, apply(Operator.POWER, size, constant(1 / known.at(0) - 1)));
      }
    }
    return new Inverse(value, divide(multiply(exponent, target), value), even);
  }

  private static Inverse logarithm(Expression target, Expression base) {
    Expression logBase = apply(Operator.LOG, base);
    return single(divide(apply(Operator.LOG, target), logBase), multiply(target, logBase));
  }

  private static Inverse single(Expression value, Expression slope) {
    return new Inverse(value, slope, false);
  }

  private static Expression nonNegative(Expression value) {
    Expression holds = apply(Operator.GREATER_OR_EQUAL, value, constant(0));
    return apply(Operator.WHERE, holds, value, constant(Double.NaN));
  }
}
