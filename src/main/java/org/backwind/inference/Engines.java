package org.backwind.inference;

import java.util.Map;
import java.util.Objects;
import org.backwind.arrays.DataArray;
import org.backwind.inference.analytic.AnalyticEngine;
import org.backwind.inference.mcmc.McmcEngine;
import org.backwind.inference.mcmc.SampledPosterior;
import org.backwind.linalg.Workspace;
import org.backwind.model.Engine;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.Sampling;
import org.backwind.model.conditioning.FixedElements;
import org.backwind.model.gaussian.Gaussianity;
import org.backwind.model.simulation.Points;

/** Picks the engine for a model. */
public final class Engines {
  private Engines() {}

  /**
   * Refuses, before it is queued, a job that is sure to fail.
   *
   * @throws ModelException if the engine that is asked for cannot solve the model
   */
  public static void check(Model model, Engine engine, Sampling sampling) {
    if (exact(model, engine, sampling)) {
      AnalyticEngine.check(model);
      return;
    }
    if (model.observations() != null && model.observations().design()) {
      throw new ModelException(
          "/observations/values",
          "Only the analytic engine can do without values, and this job needs the sampler since "
              + Objects.requireNonNullElse(Gaussianity.obstacle(model), "it asks for it")
              + ". Give values, or simulate them.");
    }
    Workspace.run(() -> McmcEngine.check(FixedElements.of(model).free()));
  }

  public static Posterior solve(Model model, Engine engine, Sampling sampling, Monitor monitor) {
    return exact(model, engine, sampling)
        ? AnalyticEngine.solve(model, monitor)
        : sample(model, sampling, monitor);
  }

  private static SampledPosterior sample(Model model, Sampling sampling, Monitor monitor) {
    FixedElements fixed = FixedElements.of(model);
    SampledPosterior free = McmcEngine.solve(fixed.free(), sampling, monitor);
    if (fixed.values().isEmpty()) {
      return free;
    }
    Draws draws = free.draws();
    Map<String, double[]> values = fixed.restore(new Points(draws.count(), draws.values()));
    return new SampledPosterior(
        model, new Draws(draws.chains(), draws.length(), values), free.report(), Map.of());
  }

  /** The posterior whose {@link Posterior#state()} was stored. */
  public static Posterior restore(Model model, Map<String, DataArray> state) {
    return SampledPosterior.wrote(state)
        ? SampledPosterior.restore(model, state)
        : AnalyticEngine.restore(model, state);
  }

  /** An estimate of the most memory that solving takes, in the heap and off it. */
  public static long memoryBytes(Model model, Engine engine, Sampling sampling) {
    return exact(model, engine, sampling)
        ? AnalyticEngine.memoryBytes(model)
        : McmcEngine.memoryBytes(model, sampling);
  }

  /** The part of {@link #memoryBytes} that lies in the heap: a sampler's draws and panels. */
  public static long heapBytes(Model model, Engine engine, Sampling sampling) {
    return exact(model, engine, sampling)
        ? 0
        : (long) (Double.BYTES * McmcEngine.heapValues(model, sampling));
  }

  /** Whether the analytic engine takes the job. */
  public static boolean exact(Model model, Engine engine, Sampling sampling) {
    if (engine == Engine.MCMC || (engine == Engine.AUTO && sampling.metropolisSteps() != null)) {
      return false;
    }
    String obstacle = Gaussianity.obstacle(model);
    if (obstacle != null && engine == Engine.ANALYTIC) {
      throw new ModelException(
          "/engine",
          "The analytic engine needs a Gaussian posterior, but "
              + obstacle
              + ". Use \"auto\" or \"mcmc\".");
    }
    return obstacle == null;
  }
}
