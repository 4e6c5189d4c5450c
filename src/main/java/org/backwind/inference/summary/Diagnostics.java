package org.backwind.inference.summary;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.backwind.inference.Posterior;
import org.backwind.inference.summary.Rows.PointScores;
import org.backwind.inference.summary.Rows.Refit;
import org.backwind.model.Derived;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.Sampling;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * How far a result can be trusted, with the parts that cost too much for its summary.
 *
 * @param leaveOneOut null without fitted values
 * @param heldOut null unless some rows have values and are not used
 */
public record Diagnostics(
    Map<String, TotalSupport> totals,
    Map<String, SiteFit> sites,
    @Nullable LeaveOneOut leaveOneOut,
    @Nullable HeldOut heldOut) {

  private static final int MOST_INFLUENCE_VALUES = 1 << 23;

  /** What one total rests on. */
  public record TotalSupport(
      List<String> labels,
      @Nullable String units,
      List<@Nullable Double> mean,
      List<@Nullable Double> sd,
      List<@Nullable Double> uncertaintyReduction,
      List<@Nullable Double> priorSensitivity,
      Map<String, Alternative> withoutSite,
      Map<String, Alternative> withSite) {}

  /** A total from another set of sites. */
  public record Alternative(
      List<@Nullable Double> mean,
      List<@Nullable Double> sd,
      String method,
      @Nullable Double paretoK) {}

  /**
   * How well the job predicts its own observations.
   *
   * @param logScore the sum over fitted rows of each one's log density given the others
   */
  public record LeaveOneOut(
      String method,
      int rows,
      @Nullable Double logScore,
      @Nullable Double standardError,
      @Nullable Double maxParetoK,
      int unreliableRows) {

    static LeaveOneOut of(PointScores points) {
      double[] scores = Arrays.stream(points.logDensity()).filter(Double::isFinite).toArray();
      double worst =
          Arrays.stream(points.paretoK()).filter(Double::isFinite).max().orElse(Double.NaN);
      return new LeaveOneOut(
          points.method().text(),
          scores.length,
          sum(scores),
          errorOfSum(scores),
          Numbers.orNull(worst),
          points.unreliable());
    }
  }

  /** The scores of rows that have values but were not fitted. */
  public record HeldOut(
      int rows,
      @Nullable Double logScore,
      @Nullable Double standardError,
      @Nullable Double rmse,
      @Nullable Double inside68,
      @Nullable Double inside95) {

    static @Nullable HeldOut of(Fit fit, Rows predictions, Predictive predictive) {
      double[] values = fit.observations().values();
      int[] rows =
          IntStream.range(0, values.length)
              .filter(row -> !fit.observations().use()[row])
              .filter(row -> Double.isFinite(fit.residual(row) + predictive.errorSd()[row]))
              .toArray();
      if (rows.length == 0) {
        return null;
      }
      double[] scores = Arrays.stream(rows).mapToDouble(predictions::logDensity).toArray();
      double squares = Arrays.stream(rows).mapToDouble(row -> Math.pow(fit.residual(row), 2)).sum();
      return new HeldOut(
          rows.length,
          sum(scores),
          errorOfSum(scores),
          Math.sqrt(squares / rows.length),
          predictive.inner().share(values, rows),
          predictive.outer().share(values, rows));
    }
  }

  private static @Nullable Double sum(double[] scores) {
    return scores.length == 0 ? null : Numbers.orNull(Arrays.stream(scores).sum());
  }

  private static @Nullable Double errorOfSum(double[] scores) {
    return Numbers.orNull(Moments.of(scores, 1).sd()[0] * Math.sqrt(scores.length));
  }

  /** Whether they take long enough to be queued. */
  public static boolean costly(Posterior posterior, boolean refit) {
    Costs costs = new Costs(posterior);
    return costs.costly(costs.diagnostics()) || (refit && !costs.exact());
  }

  /** Roughly, beyond what the posterior holds. */
  public static long memoryBytes(Posterior posterior) {
    return new Costs(posterior).rowBytes();
  }

  /**
   * Computes them all.
   *
   * @param refit whether to sample again for each site where importance sampling is unreliable
   */
  public static Diagnostics of(Posterior posterior, Sampling sampling, boolean refit) {
    Model model = posterior.model();
    Marginals marginals = Marginals.of(posterior, sampling.seed());
    Observations observations = model.observations();
    if (observations == null) {
      return new Diagnostics(totals(marginals, Map.of(), Map.of()), Map.of(), null, null);
    }
    Fit fit = Fit.of(marginals, observations);
    Rows rows = Rows.of(marginals, fit);
    Map<String, TotalSupport> totals = Map.of();
    if (!model.totals().isEmpty()) {
      Expression all =
          Expressions.concatenate(model.totals().stream().map(Derived::expression).toList());
      SiteChanges changes = new SiteChanges(marginals, observations, rows, all, sampling, refit);
      totals = totals(marginals, changes.withoutEach(), changes.withEach());
    }
    if (observations.design()) {
      return new Diagnostics(totals, Map.of(), null, null);
    }
    Predictive predictive = rows.predictive();
    return new Diagnostics(
        totals,
        SiteFit.bySite(fit, predictive),
        observations.fittedRows().length == 0 ? null : LeaveOneOut.of(rows.leaveOneOut()),
        HeldOut.of(fit, rows, predictive));
  }

  static PriorInfluence influence(Marginals marginals) {
    int unknowns = Layout.of(marginals.model().variables()).size();
    return PriorInfluence.of(
        marginals, Math.max(Rows.LEAST_DRAWS, MOST_INFLUENCE_VALUES / unknowns));
  }

  private static Map<String, TotalSupport> totals(
      Marginals marginals, Map<String, Refit> without, Map<String, Refit> with) {
    PriorInfluence influence = influence(marginals);
    Map<String, TotalSupport> totals = new LinkedHashMap<>();
    int from = 0;
    for (Derived total : marginals.model().totals()) {
      int to = from + total.expression().size();
      Estimate estimate = marginals.estimate(total);
      totals.put(
          total.name(),
          new TotalSupport(
              total.labels(),
              total.units(),
              estimate.mean(),
              estimate.sd(),
              estimate.uncertaintyReduction(),
              Numbers.list(influence.sensitivity(total.expression())),
              alternatives(without, from, to),
              alternatives(with, from, to)));
      from = to;
    }
    return totals;
  }

  private static Map<String, Alternative> alternatives(
      Map<String, Refit> refits, int from, int to) {
    Map<String, Alternative> alternatives = new LinkedHashMap<>();
    refits.forEach(
        (site, refit) -> {
          Moments moments = refit.moments().slice(from, to);
          alternatives.put(
              site,
              new Alternative(
                  Numbers.list(moments.mean()),
                  Numbers.list(moments.sd()),
                  refit.method().text(),
                  Numbers.orNull(refit.paretoK())));
        });
    return alternatives;
  }
}
