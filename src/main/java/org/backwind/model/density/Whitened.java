package org.backwind.model.density;

import static org.backwind.model.expression.Expressions.add;
import static org.backwind.model.expression.Expressions.apply;
import static org.backwind.model.expression.Expressions.constant;
import static org.backwind.model.expression.Expressions.divide;
import static org.backwind.model.expression.Expressions.multiply;
import static org.backwind.model.expression.Expressions.subtract;
import static org.backwind.model.expression.Expressions.sum;

import java.util.Arrays;
import java.util.List;
import org.backwind.model.ModelException;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;

/** A correlated normal, or a lognormal's log, as μ + σ · root · noise. */
final class Whitened {
  private final Variable variable;
  private final boolean logs;
  private final Expression noise;

  /** Of the noise by the coordinates. */
  private final Expression logJacobian;

  private final Expression inverse;

  /** μ or e^μ, and what is added to the first or multiplies the second. */
  private final Expression centre;

  private final Expression departure;

  /**
   * @param warps that lead in turn from the coordinates to the noise
   * @param rough whether the root and the warps may be rounded
   */
  Whitened(Variable variable, PriorCorrelation correlation, List<Warp> warps, boolean rough) {
    this.variable = variable;
    logs = variable.prior().family() == Family.LOGNORMAL;
    Warp.Mapped forth = new Warp.Mapped(Coordinates.reference(variable), constant(0));
    Expression back = Coordinates.noise(variable);
    for (int k = 0; k < warps.size(); k++) {
      Warp.Mapped next = warps.get(k).noise(forth.value(), rough);
      forth = new Warp.Mapped(next.value(), add(forth.logJacobian(), next.logJacobian()));
      back = warps.get(warps.size() - 1 - k).coordinates(back);
    }
    noise = forth.value();
    logJacobian = forth.logJacobian();
    inverse = back;
    Expression mean = variable.prior().parameters().get(0);
    Expression field = multiply(sd(), correlation.colour(noise, rough));
    centre = logs ? apply(Operator.EXP, mean) : mean;
    departure = logs ? new Exponentiated(field, new double[variable.size()], rough) : field;
  }

  private Expression sd() {
    return variable.prior().parameters().get(1);
  }

  Coordinates coordinates() {
    Link[] links = new Link[variable.size()];
    Arrays.fill(links, Link.IDENTITY);
    Expression logDensity = add(PriorDensity.standardNormal(noise), logJacobian);
    if (!Expressions.variables(sd()).isEmpty()) {
      // As in any other coordinates, there is no density where the sd is not positive.
      Wall positive =
          new Wall(ModelException.priorPointer(variable.name()), sd(), Operator.GREATER);
      logDensity = add(logDensity, sum(positive.logDensity()));
    }
    Expression value = logs ? multiply(centre, departure) : add(centre, departure);
    return new Coordinates(value, logDensity, true, noise, links, inverse, null);
  }

  /**
   * How far a weighted mean of the elements, or its log, lies above μ.
   *
   * @param weights which sum to 1
   */
  Intercept.Rise rise(double[] weights) {
    Expression x = variable.reference();
    Expression given = logs ? divide(x, centre) : subtract(x, centre);
    return new Intercept.Rise(mean(weights, departure), mean(weights, given));
  }

  private Expression mean(double[] weights, Expression departures) {
    Expression mean = sum(multiply(constant(weights), departures));
    return logs ? apply(Operator.LOG, mean) : mean;
  }
}
