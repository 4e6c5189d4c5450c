package org.backwind.inference.summary;

import java.util.List;
import java.util.Map;
import org.backwind.inference.Posterior;
import org.jspecify.annotations.Nullable;

/**
 * A job's result. It costs a small share of the solve, and leaves the rest to {@link Diagnostics}.
 *
 * @param sites null without observed values, and for a large job
 */
public record Summary(
    String engine,
    Map<String, Estimate> variables,
    Map<String, Estimate> totals,
    Map<String, Estimate> quantities,
    List<Finding> findings,
    @Nullable Map<String, SiteFit> sites,
    Figures diagnostics) {

  /**
   * Summarises a posterior; the seed fixes whatever has no closed form.
   *
   * @param truth the value of every variable in a synthetic experiment, else empty
   */
  public static Summary of(Posterior posterior, long seed, Map<String, double[]> truth) {
    return of(posterior, seed, truth, true);
  }

  /**
   * The same, with a choice.
   *
   * @param marginalSds if false, an exact posterior's variables have no sds, and it has no dofs
   */
  public static Summary of(
      Posterior posterior, long seed, Map<String, double[]> truth, boolean marginalSds) {
    return new Summariser(posterior, seed, truth).summary(marginalSds);
  }

  /** Why the job is unconverged; none if it has succeeded. */
  public List<String> failures() {
    return diagnostics.failures();
  }
}
