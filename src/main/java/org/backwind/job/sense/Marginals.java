package org.backwind.job.sense;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.distribution.Marginal;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/** The priors of a variable's elements, one by one, with its parents held at given values. */
public final class Marginals {
  private Marginals() {}

  /** A statistic of each element. It is NaN where it does not exist. */
  public static double[] of(
      Variable variable, Map<String, double[]> parents, ToDoubleFunction<Marginal> statistic) {
    Prior prior = variable.prior();
    List<double[]> parameters =
        prior.parameters().stream().map(p -> Expressions.evaluate(p, parents)).toList();
    double[] lower = bound(prior.lower(), parents, Double.NEGATIVE_INFINITY);
    double[] upper = bound(prior.upper(), parents, Double.POSITIVE_INFINITY);
    boolean categorical = prior.family() == Family.CATEGORICAL;
    boolean alike =
        categorical
            || (lower.length == 1
                && upper.length == 1
                && parameters.stream().allMatch(p -> p.length == 1));
    double[] result = new double[variable.size()];
    for (int i = 0; i < (alike ? 1 : result.length); i++) {
      int element = i;
      double[] own =
          categorical
              ? parameters.get(0)
              : parameters.stream().mapToDouble(p -> at(p, element)).toArray();
      result[i] =
          statistic.applyAsDouble(Marginal.of(prior.family(), own, at(lower, i), at(upper, i)));
    }
    if (alike) {
      Arrays.fill(result, result[0]);
    }
    return result;
  }

  private static double[] bound(
      @Nullable Expression bound, Map<String, double[]> parents, double open) {
    return bound == null ? new double[] {open} : Expressions.evaluate(bound, parents);
  }

  private static double at(double[] values, int element) {
    return values[values.length == 1 ? 0 : element];
  }
}
