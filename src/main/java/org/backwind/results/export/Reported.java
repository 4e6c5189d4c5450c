package org.backwind.results.export;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A variable, total or quantity as the stored result has it, so that exports repeat its figures.
 *
 * @param kind {@code variable}, {@code total} or {@code quantity}
 */
record Reported(String kind, String name, JsonNode estimate) {
  /** The statistics that have one value for each element. */
  enum Statistic {
    MEAN("mean", "posterior mean", true),
    SD("sd", "posterior standard deviation", true),
    MODE("mode", "posterior mode", true),
    PRIOR_MEAN("priorMean", "prior mean", true),
    PRIOR_SD("priorSd", "prior standard deviation", true),
    UNCERTAINTY_REDUCTION("uncertaintyReduction", "uncertainty reduction", false),
    ESS("ess", "effective sample size", false),
    RHAT("rhat", "R-hat", false),
    MCSE("mcse", "Monte Carlo standard error of the mean", true),
    TRUTH("truth", "true value in the simulation", true);

    final String key;
    final String meaning;
    final boolean hasUnits;

    Statistic(String key, String meaning, boolean hasUnits) {
      this.key = key;
      this.meaning = meaning;
      this.hasUnits = hasUnits;
    }
  }

  static List<Reported> all(JsonNode result) {
    List<Reported> all = new ArrayList<>();
    for (var section :
        List.of(
            Map.entry("variables", "variable"),
            Map.entry("totals", "total"),
            Map.entry("quantities", "quantity"))) {
      result
          .path(section.getKey())
          .forEachEntry(
              (name, estimate) -> all.add(new Reported(section.getValue(), name, estimate)));
    }
    return all;
  }

  int size() {
    return estimate.path("labels").size();
  }

  DataArray labels() {
    return TextArray.vector(estimate.path("labels").valueStream().map(JsonNode::asString).toList());
  }

  @Nullable String units() {
    return estimate.path("units").stringValue(null);
  }

  /** NaN where it does not exist. */
  double[] values(Statistic statistic) {
    return numbers(estimate.path(statistic.key));
  }

  /** Such as "0.025". */
  List<String> probabilities() {
    return List.copyOf(estimate.path("quantiles").propertyNames());
  }

  double[] quantile(String probability) {
    return numbers(estimate.path("quantiles").path(probability));
  }

  /** Null unless the result holds it. */
  @Nullable DataArray covariance() {
    JsonNode rows = estimate.path("covariance");
    return rows.isArray()
        ? NumberArray.vector(
            rows.valueStream().flatMapToDouble(row -> Arrays.stream(numbers(row))).toArray())
        : null;
  }

  private double[] numbers(JsonNode list) {
    double[] numbers = new double[size()];
    Arrays.setAll(numbers, i -> list.path(i).isNumber() ? list.path(i).doubleValue() : Double.NaN);
    return numbers;
  }
}
