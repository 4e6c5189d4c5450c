package org.backwind.inference.mcmc;

import java.util.Map;
import java.util.stream.Stream;
import org.backwind.inference.Monitor;
import org.backwind.linalg.Workspace;
import org.backwind.model.Correlation;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.Sampling;
import org.backwind.model.Variable;
import org.backwind.model.density.KnownRoot;
import org.backwind.model.density.Space;

/** Turns any model into draws from its posterior. */
public final class McmcEngine {
  /** Draws are thinned to at most this many for each effective one that is asked for. */
  private static final int DRAWS_PER_ESS = 10;

  private static final int LEAST_DRAWS_PER_ESS = 4;

  /** The number of values beyond which draws are thinned harder. */
  private static final double MANY_VALUES = 3e7;

  private McmcEngine() {}

  /**
   * Plans the conditions without sampling.
   *
   * @throws ModelException if a condition is impossible or cannot be solved exactly
   */
  public static void check(Model model) {
    Space.check(model);
  }

  public static SampledPosterior solve(Model model, Sampling sampling, Monitor monitor) {
    return Workspace.scoped(
        () -> {
          Clock clock = new Clock(sampling.maxSeconds(), monitor);
          Randomness random = new Randomness(sampling.seed());
          clock.report("finding modes", 0, Double.NaN);
          Target target = Target.of(model, sampling, random, clock);
          Start start = target.start();
          Map<String, double[]> steps = sampling.metropolisSteps();
          Sampler sampler =
              steps == null
                  ? new HamiltonianSampler(start, random)
                  : new MetropolisSampler(start, steps, random);
          return new Run(target, sampler, sampling.targetEss(), clock).sample();
        });
  }

  static int mostDraws(Model model, int targetEss) {
    double ess = Math.max(targetEss, 1000);
    return (int)
        Math.max(
            LEAST_DRAWS_PER_ESS * ess,
            Math.min(DRAWS_PER_ESS * ess, MANY_VALUES / elements(model)));
  }

  private static double rows(Model model) {
    Observations observations = model.observations();
    return observations == null ? 0 : observations.rows();
  }

  private static double elements(Model model) {
    return model.variables().stream().mapToDouble(Variable::size).sum();
  }

  /**
   * The draws, twice; the sensitivity with its copies; the metric's matrices; and each chain's
   * buffers.
   */
  public static long memoryBytes(Model model, Sampling sampling) {
    double n = elements(model);
    Observations observations = model.observations();
    double m = rows(model);
    double heap = heapValues(model, sampling);
    double metric = mayBeDense(model) ? 14 * n * n : 5 * n * Curvature.rank((int) m);
    double errors =
        observations == null || observations.errors().covariance() == null
            ? 0
            : (2 * Ensemble.MOST_GROUPS + 4) * m * m;
    double roots =
        correlations(model)
            .flatMap(correlation -> correlation.factors().stream())
            .mapToDouble(
                factor ->
                    factor instanceof Correlation.Identity
                        ? 0
                        : 3.0 * factor.size() * factor.size())
            .sum();
    return (long)
        (Double.BYTES
            * (heap
                + 3.5 * m * n
                + metric
                + errors
                + roots
                + Ensemble.CHAINS * (200 * n + 15 * m)));
  }

  private static boolean mayBeDense(Model model) {
    return Curvature.mayBeDense(
        (int) elements(model), (int) rows(model), correlations(model).findAny().isPresent());
  }

  private static Stream<Correlation> correlations(Model model) {
    return model.variables().stream().flatMap(v -> Stream.ofNullable(v.prior().correlation()));
  }

  /**
   * The most doubles that the heap holds at once: the draws and their copies, the splines, the
   * chains' rows, and the panels of the metric, the correlations, their warps and the sensitivity.
   */
  public static double heapValues(Model model, Sampling sampling) {
    double perDraw = elements(model) + 20.0 * model.variables().size();
    double n = elements(model);
    double m = rows(model);
    double metric = mayBeDense(model) ? 2 * n : Curvature.rank((int) m);
    double panels =
        (3 * m + metric) * n
            + correlations(model).mapToDouble(KnownRoot::heapValues).sum()
            + model.variables().stream().mapToDouble(v -> Warps.heapValues(v, (int) m)).sum();
    return 2 * mostDraws(model, sampling.targetEss()) * perDraw + 540 * n + 400 * m + panels;
  }
}
