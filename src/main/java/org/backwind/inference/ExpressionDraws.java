package org.backwind.inference;

import java.util.List;
import java.util.Set;
import org.backwind.linalg.Parallel;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Reference;
import org.backwind.model.expression.Tape;

/** The draws of a function of the variables. */
public final class ExpressionDraws {
  private static final int LANES = 8;
  private static final int TASKS = 8;

  private ExpressionDraws() {}

  /** As chain × draw × element. Callers do not write to it, since it may be a variable's own. */
  public static double[] of(Expression expression, Draws draws) {
    if (expression instanceof Reference reference) {
      return draws.of(reference.name());
    }
    double[] values = new double[Math.multiplyExact(draws.count(), expression.size())];
    int share = (draws.count() + TASKS - 1) / TASKS;
    Parallel.forEach(
        (draws.count() + share - 1) / share,
        task ->
            evaluate(
                expression,
                draws,
                task * share,
                Math.min(draws.count(), (task + 1) * share),
                values));
    return values;
  }

  private static void evaluate(
      Expression expression, Draws draws, int from, int to, double[] into) {
    Set<String> variables = Expressions.variables(expression);
    Tape tape = new Tape(List.of(expression), Math.min(LANES, to - from));
    double[][] output = tape.slots(expression).value();
    for (int first = from; first < to; first += LANES) {
      Parallel.checkCancelled();
      int lanes = Math.min(LANES, to - first);
      for (String name : variables) {
        double[] values = draws.of(name);
        for (int lane = 0; lane < lanes; lane++) {
          tape.set(name, lane, values, (first + lane) * (values.length / draws.count()));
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
