package org.backwind.inference.mcmc;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.backwind.inference.Draws;
import org.backwind.inference.Posterior;
import org.backwind.inference.diagnostics.Convergence;
import org.backwind.model.Model;
import org.backwind.model.Variable;

/**
 * A posterior that is known through draws.
 *
 * @param statistics of each variable and total, if the sampler has just computed them; else empty
 */
public record SampledPosterior(
    Model model,
    Draws draws,
    SamplerReport report,
    Map<String, Convergence.Statistics[]> statistics)
    implements Posterior {
  private static final String DRAWS = "draws.";
  private static final String COUNTS = "sampler.transitionsDivergencesGradients";
  private static final String FAILURES = "sampler.failures";

  @Override
  public Map<String, DataArray> state() {
    Map<String, DataArray> state = new LinkedHashMap<>();
    for (Variable variable : model.variables()) {
      state.put(
          DRAWS + variable.name(),
          new NumberArray(
              draws.of(variable.name()), draws.chains(), draws.length(), variable.size()));
    }
    state.put(
        COUNTS,
        NumberArray.vector(
            (double) report.transitions(),
            (double) report.divergences(),
            (double) report.gradients()));
    if (!report.failures().isEmpty()) {
      state.put(
          FAILURES,
          new TextArray(report.failures().toArray(String[]::new), report.failures().size()));
    }
    return state;
  }

  /** Whether a stored state is that of a sampled posterior. */
  public static boolean wrote(Map<String, DataArray> state) {
    return state.containsKey(COUNTS);
  }

  public static SampledPosterior restore(Model model, Map<String, DataArray> state) {
    Map<String, double[]> values = new LinkedHashMap<>();
    int[] shape = {};
    for (Variable variable : model.variables()) {
      DataArray stored = Objects.requireNonNull(state.get(DRAWS + variable.name()));
      values.put(variable.name(), stored.numbers());
      shape = stored.shape();
    }
    double[] counts = Objects.requireNonNull(state.get(COUNTS)).numbers();
    DataArray failures = state.get(FAILURES);
    SamplerReport report =
        new SamplerReport(
            (long) counts[0],
            (long) counts[1],
            (long) counts[2],
            failures == null ? List.of() : List.of(failures.texts()));
    return new SampledPosterior(model, new Draws(shape[0], shape[1], values), report, Map.of());
  }
}
