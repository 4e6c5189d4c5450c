package org.backwind.job;

import static org.backwind.job.document.Wording.quote;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.backwind.job.document.Field;
import org.backwind.job.sense.Marginals;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Marginal;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;

/**
 * The prior means, at which {@code priorModelled} is taken to have been computed. A variable's mean
 * is that at its parents' means, which is right if it is linear in them; any other is refused.
 */
final class PriorMeans {
  /** Parents are moved by this share of their means, to test for a bend. */
  private static final double STEP = 0.1;

  private static final double ROUNDING = 1e-9;

  private final Field field;
  private final Variables variables;
  private final Map<String, double[]> means = new HashMap<>();

  PriorMeans(Field field, Variables variables) {
    this.field = field;
    this.variables = variables;
  }

  /** The value of a variable or a quantity with every variable at its prior mean. */
  double[] of(Expression source) {
    for (String name : Expressions.variables(source)) {
      if (!Arrays.stream(mean(name)).allMatch(Double::isFinite)) {
        throw field.fault(
            ("needs the prior mean of %s, which does not exist or has no closed form;"
                    + " give an offset instead")
                .formatted(quote(name)));
      }
    }
    return Expressions.evaluate(source, means);
  }

  private double[] mean(String name) {
    double[] known = means.get(name);
    if (known != null) {
      return known;
    }
    Variable variable = variables.get(name);
    Prior prior = variable.prior();
    prior.parents().forEach(this::mean);
    double[] mean = meanAt(variable, 1, 1);
    if (!prior.parents().isEmpty()) {
      double[] above = meanAt(variable, 1 + STEP, 1);
      double[] below = meanAt(variable, 1 - STEP, 1);
      double[] elsewhere = meanAt(variable, 1, 2);
      for (int i = 0; i < mean.length; i++) {
        double bend =
            Math.abs(above[i] + below[i] - 2 * mean[i]) + Math.abs(elsewhere[i] - mean[i]);
        mean[i] =
            bend <= ROUNDING * (Math.abs(above[i]) + Math.abs(below[i])) ? mean[i] : Double.NaN;
      }
    }
    if (prior.truncated() && prior.correlation() != null) {
      Arrays.fill(mean, Double.NaN);
    }
    means.put(name, mean);
    return mean;
  }

  /**
   * @param stretch moves each parent away from its mean, which 1 keeps
   * @param standIn the value of a parent that has no mean, on which the result must not depend
   */
  private double[] meanAt(Variable variable, double stretch, double standIn) {
    Map<String, double[]> parents = new HashMap<>();
    for (String parent : variable.prior().parents()) {
      parents.put(
          parent,
          Arrays.stream(mean(parent))
              .map(m -> !Double.isFinite(m) ? standIn : m == 0 ? stretch - 1 : m * stretch)
              .toArray());
    }
    return Marginals.of(variable, parents, Marginal::mean);
  }
}
