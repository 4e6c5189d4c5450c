package org.backwind.inference.analytic;

import java.util.Map;
import org.backwind.arrays.DataArray;
import org.backwind.inference.Monitor;
import org.backwind.inference.Posterior;
import org.backwind.model.Condition;
import org.backwind.model.Model;
import org.backwind.model.gaussian.Gaussianity;

/** Solves a model for which {@link Gaussianity} finds no obstacle. */
public final class AnalyticEngine {
  private AnalyticEngine() {}

  /**
   * Solves a model.
   *
   * @throws ModelException if nothing determines some flat variable, or conditions contradict
   */
  public static GaussianPosterior solve(Model model, Monitor monitor) {
    return new GaussianPosterior(Problem.of(model), Map.of(), monitor, Solver::solve).solved();
  }

  /** The posterior whose {@link Posterior#state} is given. */
  public static GaussianPosterior restore(Model model, Map<String, DataArray> state) {
    return new GaussianPosterior(Problem.of(model), state, Monitor.NONE, Solver::solve);
  }

  /**
   * Finds the faults in the conditions that show without a solve.
   *
   * @throws ModelException if conditions contradict one another or the priors
   */
  public static void check(Model model) {
    if (model.conditions().stream().anyMatch(Condition.Exact.class::isInstance)) {
      ExactConditions.check(model);
    }
  }

  /** An estimate of the most memory that a solve holds at once, on and off the heap. */
  public static long memoryBytes(Model model) {
    return (long) Footprint.bytes(model);
  }
}
