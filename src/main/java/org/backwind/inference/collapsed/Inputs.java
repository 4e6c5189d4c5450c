package org.backwind.inference.collapsed;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.backwind.model.expression.Expression;

/**
 * What a marginal likelihood depends on, at one value of the hyperparameters, with room for its
 * derivative by each. Every input is named by the expression that gives it.
 */
final class Inputs {
  private final Map<Expression, double[]> values = new HashMap<>();
  private final Map<Expression, double[]> derivatives = new HashMap<>();

  Inputs(List<Expression> expressions) {
    for (Expression expression : expressions) {
      values.put(expression, new double[expression.size()]);
      derivatives.put(expression, new double[expression.size()]);
    }
  }

  double[] of(Expression expression) {
    return Objects.requireNonNull(values.get(expression));
  }

  /** One element, where a single value repeats to fit. */
  double at(Expression expression, int element) {
    return of(expression)[expression.size() == 1 ? 0 : element];
  }

  double[] each(List<Expression> singleValues) {
    return singleValues.stream().mapToDouble(expression -> at(expression, 0)).toArray();
  }

  boolean positive(Expression expression) {
    for (double value : of(expression)) {
      if (!(value > 0 && value < Double.POSITIVE_INFINITY)) {
        return false;
      }
    }
    return true;
  }

  double[] derivative(Expression expression) {
    return Objects.requireNonNull(derivatives.get(expression));
  }

  void addDerivative(Expression expression, int element, double value) {
    derivative(expression)[expression.size() == 1 ? 0 : element] += value;
  }

  void clearDerivatives() {
    derivatives.values().forEach(derivative -> Arrays.fill(derivative, 0));
  }
}
