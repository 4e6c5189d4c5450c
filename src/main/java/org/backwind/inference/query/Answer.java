package org.backwind.inference.query;

import java.util.List;
import java.util.Map;
import org.backwind.inference.summary.Estimate;
import org.backwind.inference.summary.Finding;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a query, in the form of a result.
 *
 * @param variables those that an intervention changes
 * @param sites null without an intervention, or without observations
 */
public record Answer(
    String engine,
    Map<String, Estimate> variables,
    Map<String, Estimate> totals,
    Map<String, Estimate> quantities,
    List<Finding> findings,
    @Nullable Measurements sites) {

  /**
   * What the sites would have measured under an intervention. All but the last are means over a
   * site's observations, with the sites as labels.
   *
   * @param values the posterior mean of what each row would have read
   */
  public record Measurements(
      List<@Nullable Double> measured,
      Estimate wouldMeasure,
      Estimate change,
      List<@Nullable Double> values) {}
}
