package org.backwind.inference;

import org.backwind.model.expression.Expression;
import org.backwind.model.simulation.Points;

/** The draws of a function of the variables. */
public final class ExpressionDraws {
  private ExpressionDraws() {}

  /** As chain × draw × element. Callers do not write to it, since it may be a variable's own. */
  public static double[] of(Expression expression, Draws draws) {
    return new Points(draws.count(), draws.values()).evaluate(expression);
  }
}
