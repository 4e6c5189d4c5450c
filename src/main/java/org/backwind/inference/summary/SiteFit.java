package org.backwind.inference.summary;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.backwind.linalg.Vectors;
import org.backwind.model.Observations;
import org.jspecify.annotations.Nullable;

/**
 * How well one site's observations are matched, whether they were fitted or not.
 *
 * @param autocorrelation between residuals that are neighbours in time
 * @param inside68 the share of observations inside their 68% predictive interval
 */
public record SiteFit(
    int observations,
    int used,
    Skill prior,
    Skill posterior,
    @Nullable Double autocorrelation,
    @Nullable Double inside68,
    @Nullable Double inside95) {

  /**
   * How close the modelled values come to the observed.
   *
   * @param bias the mean of modelled less observed
   */
  public record Skill(@Nullable Double bias, @Nullable Double rmse, @Nullable Double correlation) {
    static Skill of(double[] modelled, double[] observed) {
      double sum = 0;
      double squares = 0;
      for (int i = 0; i < observed.length; i++) {
        sum += modelled[i] - observed[i];
        squares += (modelled[i] - observed[i]) * (modelled[i] - observed[i]);
      }
      return new Skill(
          Numbers.orNull(sum / observed.length),
          Numbers.orNull(Math.sqrt(squares / observed.length)),
          Numbers.orNull(laggedCorrelation(modelled, observed, 0)));
    }
  }

  static Map<String, SiteFit> bySite(Fit fit, @Nullable Predictive predictive) {
    Observations observations = fit.observations();
    boolean[] used = fit.used();
    Map<String, SiteFit> sites = new LinkedHashMap<>();
    Sites.rows(observations, row -> !Double.isNaN(observations.values()[row]))
        .forEach((site, rows) -> sites.put(site, of(fit, used, predictive, rows)));
    return sites;
  }

  private static SiteFit of(Fit fit, boolean[] used, @Nullable Predictive predictive, int[] rows) {
    double[] values = fit.observations().values();
    double[] observed = Vectors.pick(values, rows);
    double[] residuals = Arrays.stream(rows).mapToDouble(fit::residual).toArray();
    boolean timed = fit.observations().labels().time() != null && rows.length > 2;
    return new SiteFit(
        rows.length,
        (int) Arrays.stream(rows).filter(row -> used[row]).count(),
        Skill.of(Arrays.stream(rows).mapToDouble(fit::prior).toArray(), observed),
        Skill.of(Arrays.stream(rows).mapToDouble(fit::posterior).toArray(), observed),
        timed ? Numbers.orNull(laggedCorrelation(residuals, residuals, 1)) : null,
        predictive == null ? null : predictive.inner().share(values, rows),
        predictive == null ? null : predictive.outer().share(values, rows));
  }

  /** The correlation of a[i] with b[i + lag], about the means of the whole series. */
  static double laggedCorrelation(double[] a, double[] b, int lag) {
    double meanA = Moments.mean(a, 1)[0];
    double meanB = Moments.mean(b, 1)[0];
    double products = 0;
    double squaresA = 0;
    double squaresB = 0;
    for (int i = 0; i < a.length; i++) {
      products += i + lag < b.length ? (a[i] - meanA) * (b[i + lag] - meanB) : 0;
      squaresA += (a[i] - meanA) * (a[i] - meanA);
      squaresB += (b[i] - meanB) * (b[i] - meanB);
    }
    return products / Math.sqrt(squaresA) / Math.sqrt(squaresB);
  }
}
