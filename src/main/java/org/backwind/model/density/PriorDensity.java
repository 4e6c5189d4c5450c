package org.backwind.model.density;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;
import org.jspecify.annotations.Nullable;

/** Log densities as expressions, in terms to be summed. */
final class PriorDensity {
  private PriorDensity() {}

  /** A variable's prior, given its parents. */
  static List<Expression> of(Variable variable, @Nullable PriorCorrelation correlation) {
    Prior prior = variable.prior();
    Expression x = variable.reference();
    List<Expression> terms = new ArrayList<>();
    if (correlation != null) {
      terms.addAll(correlated(variable, correlation));
    } else if (prior.family() != Family.FLAT) {
      terms.add(of(prior.family(), x, prior.parameters()));
    }
    if (prior.truncated() && !prior.parents().isEmpty()) {
      Expression lower =
          Objects.requireNonNullElse(prior.lower(), Expressions.constant(Double.NEGATIVE_INFINITY));
      Expression upper =
          Objects.requireNonNullElse(prior.upper(), Expressions.constant(Double.POSITIVE_INFINITY));
      Expression[] arguments =
          Stream.concat(Stream.of(lower, upper), prior.parameters().stream())
              .toArray(Expression[]::new);
      Expression logMass = Expressions.apply(prior.family().logMass(), arguments);
      terms.add(
          Expressions.multiply(
              logMass, Expressions.constant(-variable.size() / (double) logMass.size())));
    }
    return terms;
  }

  static Expression of(Family family, Expression x, List<Expression> parameters) {
    List<Expression> arguments = new ArrayList<>(List.of(x));
    if (family == Family.CATEGORICAL) {
      Expression probabilities = parameters.get(0);
      IntStream.range(0, probabilities.size())
          .forEach(k -> arguments.add(Expressions.gather(probabilities, k)));
    } else {
      arguments.addAll(parameters);
    }
    return Expressions.apply(family.logDensity(), arguments.toArray(Expression[]::new));
  }

  private static List<Expression> correlated(Variable variable, PriorCorrelation correlation) {
    Prior prior = variable.prior();
    boolean logs = prior.family() == Family.LOGNORMAL;
    Expression y =
        logs ? Expressions.apply(Operator.LOG, variable.reference()) : variable.reference();
    Expression sd = Expressions.repeat(prior.parameters().get(1), variable.size());
    Expression standard =
        Expressions.divide(Expressions.subtract(y, prior.parameters().get(0)), sd);
    Expression logSlope = Expressions.apply(Operator.LOG, sd);
    return List.of(
        correlation.logDensity(standard),
        Expressions.apply(Operator.NEGATE, logs ? Expressions.add(logSlope, y) : logSlope));
  }

  static Expression standardNormal(Expression z) {
    return new StandardNormalDensity(z);
  }
}
