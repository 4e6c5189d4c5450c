package org.backwind.inference.summary;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import org.backwind.inference.Engines;
import org.backwind.inference.Monitor;
import org.backwind.inference.Posterior;
import org.backwind.inference.mcmc.SampledPosterior;
import org.backwind.inference.summary.Rows.Refit;
import org.backwind.linalg.Workspace;
import org.backwind.model.Engine;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.Observations;
import org.backwind.model.Sampling;
import org.backwind.model.expression.Expression;

/**
 * What the totals would be without each site, and with each site that is not in use.
 *
 * @param refit whether to sample again where importance sampling is unreliable
 */
record SiteChanges(
    Marginals marginals,
    Observations observations,
    Rows rows,
    Expression totals,
    Sampling sampling,
    boolean refit) {

  Map<String, Refit> withoutEach() {
    boolean[] used = Fit.used(observations);
    Map<String, Refit> refits = new LinkedHashMap<>();
    sites(row -> used[row]).forEach((site, own) -> refits.put(site, using(with(used, own, false))));
    return refits;
  }

  /** A candidate has rows with an error, but none that is fitted. */
  Map<String, Refit> withEach() {
    boolean[] used = Fit.used(observations);
    Map<String, int[]> candidates = sites(row -> Double.isFinite(observations.errors().sd()[row]));
    candidates.keySet().removeAll(sites(row -> used[row]).keySet());
    Map<String, Refit> refits = new LinkedHashMap<>();
    candidates.forEach(
        (site, own) -> {
          boolean[] use = with(used, own, true);
          if (observations.design()
              || Arrays.stream(own).anyMatch(row -> !Double.isNaN(observations.values()[row]))) {
            refits.put(site, using(use));
          } else if (marginals instanceof ExactMarginals) {
            refits.put(site, solve(use, true, Method.EXACT, Double.NaN));
          }
        });
    return refits;
  }

  private Map<String, int[]> sites(IntPredicate chosen) {
    return observations.labels().site() == null
        ? new LinkedHashMap<>()
        : Sites.rows(observations, chosen);
  }

  private static boolean[] with(boolean[] used, int[] rows, boolean use) {
    boolean[] changed = used.clone();
    Arrays.stream(rows).forEach(row -> changed[row] = use);
    return changed;
  }

  private Refit using(boolean[] use) {
    Refit first = rows.using(use, totals);
    return first.method() == Method.UNRELIABLE && refit
        ? solve(use, false, Method.REFIT, first.paretoK())
        : first;
  }

  private Refit solve(boolean[] use, boolean design, Method method, double paretoK) {
    Model old = marginals.model();
    Observations changed = Sites.using(observations, use, design);
    Model model =
        new Model(old.variables(), changed, old.totals(), old.quantities(), old.conditions());
    Refit failed = new Refit(Moments.missing(totals.size()), Method.UNRELIABLE, paretoK);
    try {
      return Workspace.scoped(
          () -> {
            Posterior posterior = Engines.solve(model, Engine.AUTO, sampling, Monitor.NONE);
            return posterior instanceof SampledPosterior sampled
                    && !sampled.report().failures().isEmpty()
                ? failed
                : new Refit(
                    Marginals.of(posterior, sampling.seed()).posterior(totals), method, paretoK);
          });
    } catch (ModelException undetermined) {
      return failed;
    }
  }
}
