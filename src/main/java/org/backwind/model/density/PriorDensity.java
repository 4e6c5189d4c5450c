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
public final class PriorDensity {
  private PriorDensity() {}

  /** A variable's prior, given its parents. */
  static List<Expression> of(Variable variable, @Nullable PriorCorrelation correlation) {
    Prior prior = variable.prior();
    Expression x = variable.reference();
    List<Expression> terms = new ArrayList<>();
    if (correlation != null) {
      terms.add(correlated(variable, correlation));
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

  private static Expression correlated(Variable variable, PriorCorrelation correlation) {
    Prior prior = variable.prior();
    Expression y = normalPart(variable);
    Expression density = normal(y, prior, correlation, false);
    return prior.family() == Family.LOGNORMAL
        ? Expressions.subtract(density, Expressions.sum(y))
        : density;
  }

  /** The z-scores of a normal variable, or of a lognormal one's log. */
  public static Expression standardised(Variable variable) {
    List<Expression> shape = variable.prior().parameters();
    return Expressions.divide(
        Expressions.subtract(normalPart(variable), shape.get(0)), shape.get(1));
  }

  /** A normal variable, or a lognormal one's log. */
  private static Expression normalPart(Variable variable) {
    return variable.prior().family() == Family.LOGNORMAL
        ? Expressions.apply(Operator.LOG, variable.reference())
        : variable.reference();
  }

  /**
   * Of a normal variable, or of a lognormal one's log, up to a constant.
   *
   * @param rounded whether the correlation may be
   */
  static Expression normal(
      Expression y, Prior prior, @Nullable PriorCorrelation correlation, boolean rounded) {
    Expression gap = Expressions.subtract(y, prior.parameters().get(0));
    Expression sd = prior.parameters().get(1);
    Expression density;
    if (correlation == null && sd.size() == 1) {
      density = Expressions.divide(standardNormal(gap), Expressions.multiply(sd, sd));
    } else {
      Expression z = Expressions.multiply(gap, Expressions.divide(Expressions.constant(1), sd));
      density = correlation == null ? standardNormal(z) : correlation.logDensity(z, rounded);
    }
    Expression logSd = Expressions.sum(Expressions.apply(Operator.LOG, sd));
    Expression repeats = Expressions.constant(y.size() / (double) sd.size());
    return Expressions.subtract(density, Expressions.multiply(logSd, repeats));
  }

  static Expression standardNormal(Expression z) {
    return new StandardNormalDensity(z);
  }
}
