package org.backwind.inference.collapsed;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.backwind.inference.analytic.Design;
import org.backwind.inference.analytic.KnownErrors;
import org.backwind.inference.analytic.Readings;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Workspace;
import org.backwind.model.ErrorModel;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.backwind.model.distribution.StandardNormal;
import org.backwind.model.error.ErrorCovariance;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.ScalarFunction;
import org.jspecify.annotations.Nullable;

/**
 * The fitted rows, in groups whose error covariance is known up to a factor.
 *
 * @param rows of each group
 * @param precision of each group: one over that factor
 * @param known R before the weight, if it has no unknowns; there is then only one group
 */
record ErrorGroups(
    List<int[]> rows, Expression precision, @Nullable Supplier<ErrorCovariance> known) {
  /** Null if correlated errors change their shape with the hyperparameters. */
  static @Nullable ErrorGroups of(Observations observations) {
    ErrorModel errors = observations.errors();
    ModelError modelError = errors.modelError();
    int[] fitted = observations.fittedRows();
    if (modelError == null
        || (modelError.sd().source() instanceof Constant
            && timescale(observations) instanceof Constant)) {
      return new ErrorGroups(
          List.of(fitted),
          errors.weight(),
          Workspace.lazy(() -> KnownErrors.of(observations, fitted)));
    } else if (errors.covariance() != null || modelError.persistence() != null) {
      return null;
    }
    record Kind(int element, double sd, double floor) {}
    Map<Kind, IntStream.Builder> groups = new LinkedHashMap<>();
    for (int i : fitted) {
      Kind kind = new Kind(modelError.sd().element(i), errors.sd()[i], modelError.floor()[i]);
      groups.computeIfAbsent(kind, k -> IntStream.builder()).add(i);
    }
    List<int[]> rows = groups.values().stream().map(group -> group.build().toArray()).toList();
    int[] firsts = rows.stream().mapToInt(group -> group[0]).toArray();
    Expression measurement =
        Expressions.constant(
            Arrays.stream(firsts).mapToDouble(i -> errors.sd()[i] * errors.sd()[i]).toArray());
    Expression variance = Expressions.add(measurement, modelVariance(observations, firsts));
    return new ErrorGroups(rows, Expressions.divide(errors.weight(), variance), null);
  }

  /** The model error variance of some rows; undefined where σ is negative. */
  static Expression modelVariance(Observations observations, int[] rows) {
    ModelError error = observations.errors().modelError();
    if (error == null) {
      return Expressions.constant(new double[rows.length]);
    }
    double[] sd = observations.errors().sd();
    ScalarFunction variance =
        (k, x, d) -> {
          double value = error.variance(rows[k], x[0], sd[rows[k]]);
          boolean floored = value == error.variance(rows[k], 0, sd[rows[k]]);
          d[0] = floored ? 0 : error.power() * value / x[0];
          return x[0] < 0 ? Double.NaN : value;
        };
    return Expressions.apply(
        variance,
        Expressions.gather(
            error.sd().source(), Arrays.stream(rows).map(error.sd()::element).toArray()));
  }

  /** In hours; a constant that nothing reads if model errors do not persist. */
  static Expression timescale(Observations observations) {
    ModelError error = observations.errors().modelError();
    return error == null || error.persistence() == null
        ? Expressions.constant(1)
        : error.persistence().timescale();
  }

  int size() {
    return rows.size();
  }

  /** The Gram matrix of one group, at a precision of 1. */
  Matrix gram(Columns columns, int group) {
    Design design = columns.design().only(rows.get(group));
    return Workspace.keeping(
        () ->
            columns.gram(known == null ? design : new Readings(design, known.get(), 1).whitened()));
  }

  /** The terms of the log density that the state has no part in. */
  double logNormaliser(Inputs inputs) {
    double sum = known == null ? 0 : -0.5 * known.get().logDeterminant();
    double[] values = inputs.of(precision);
    for (int g = 0; g < size(); g++) {
      sum += rows.get(g).length * (0.5 * Math.log(values[g]) - StandardNormal.LOG_ROOT_TWO_PI);
    }
    return sum;
  }

  /** Adds the derivative by a group's precision, given its expected sum of squared residuals. */
  void differentiate(Inputs inputs, int group, double squares) {
    inputs.addDerivative(
        precision, group, 0.5 * (rows.get(group).length / inputs.at(precision, group) - squares));
  }
}
