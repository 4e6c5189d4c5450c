package org.backwind.inference.summary;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.backwind.inference.Engines;
import org.backwind.inference.Monitor;
import org.backwind.inference.Posterior;
import org.backwind.inference.analytic.GaussianPosterior;
import org.backwind.inference.mcmc.SampledPosterior;
import org.backwind.inference.mcmc.SamplerReport;
import org.backwind.model.Engine;
import org.backwind.model.Model;
import org.backwind.model.Sampling;
import org.jspecify.annotations.Nullable;

/** Posteriors for tests, and short ways into their results. */
public final class Solved {
  public static final Sampling SAMPLING = new Sampling(1, 1000, 600, null);
  public static final int DRAWS = 4000;

  private Solved() {}

  public static Posterior solve(Model model) {
    return Engines.solve(model, Engine.AUTO, SAMPLING, Monitor.NONE);
  }

  /** Exact draws of a Gaussian model, passed off as a sampler's, so that the answers are known. */
  public static Posterior asDraws(Model model) {
    GaussianPosterior exact = (GaussianPosterior) solve(model);
    return new SampledPosterior(
        model, Marginals.of(exact, 1).draws(), new SamplerReport(DRAWS, 0, 0, List.of()), Map.of());
  }

  public static Summary summary(Posterior posterior) {
    return Summary.of(posterior, 1, Map.of());
  }

  public static double[] array(Posterior posterior, String name) {
    return present(new PosteriorArrays(posterior, 1).find(name)).value().numbers();
  }

  public static <T> T present(@Nullable T value) {
    return Objects.requireNonNull(value);
  }

  public static <T> T get(@Nullable Map<String, T> map, String key) {
    return Objects.requireNonNull(present(map).get(key), key);
  }

  /** NaN for null. */
  public static double first(@Nullable List<@Nullable Double> values) {
    return Numbers.at(present(values), 0);
  }
}
