package org.backwind.inference.summary;

import static org.backwind.inference.summary.Suspects.FALSE_ALARMS;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.statistics.distribution.ChiSquaredDistribution;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.backwind.linalg.Vectors;
import org.backwind.model.ErrorModel;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.jspecify.annotations.Nullable;

/**
 * Findings about the errors. Under the model, residuals at the posterior mean, once whitened, are
 * at most standard normal. Each test asks for a departure that is both significant and large.
 */
final class ResidualFindings {
  private static final NormalDistribution STANDARD = NormalDistribution.of(0, 1);
  private static final double TOO_SMALL = 1.25;
  private static final double TOO_LARGE = 0.6;
  private static final double CORRELATED = 0.25;
  private static final double BIASED = 0.5;
  private static final double OUTLYING = 5;

  private final Suspects tooSmall =
      new Suspects(
          "errorsTooSmall",
          "The residuals%s are %.2f times as large as the stated errors allow, so the intervals are"
              + " too narrow.",
          "Add a modelError whose sd is a variable, per site, or make observations.weight a"
              + " variable.");
  private final Suspects tooLarge =
      new Suspects(
          "errorsTooLarge",
          "The residuals are only %.2f times as large as the stated errors imply, so the"
              + " observations count for less than they could.",
          "Lower the errors, or let a variable set modelError.sd or observations.weight.");
  private final Suspects correlated;
  private final Suspects biased =
      new Suspects(
          "siteBias",
          "The observations%s lie %.2f error sds %s the model on average.",
          "Check the site's calibration and inlet, or make observations.offset a variable per site.");
  private final Suspects outlying;

  /** The whitened misfit of all fitted rows, and what the model expects of it. */
  record Misfit(double actual, double expected) {
    double ratio() {
      return Math.sqrt(actual / expected);
    }

    /** A misfit is a sum of χ² terms with weights up to 1, so that χ² bounds both of its tails. */
    double chanceOfMore() {
      return ChiSquaredDistribution.of(Math.max(1, expected)).survivalProbability(actual);
    }
  }

  /**
   * Student t errors and correlated errors exclude one another, so the remedies depend on the job.
   */
  private ResidualFindings(@Nullable ErrorModel errors) {
    boolean student = errors != null && errors.degreesOfFreedom() != null;
    ModelError modelError = errors == null ? null : errors.modelError();
    boolean persistent = modelError != null && modelError.persistence() != null;
    boolean full = errors != null && errors.covariance() != null;
    correlated =
        new Suspects(
            "residualsCorrelated",
            "Residuals%s that are neighbours in time correlate at %.2f beyond what the error model"
                + " allows, so the same information is counted more than once.",
            student
                ? "Average the observations in time, or replace degreesOfFreedom by a modelError"
                    + " with a timescale."
                : persistent
                    ? "Let modelError.timescale be longer, or average the observations in time."
                    : "Give modelError a timescale, best as a variable, or average the observations"
                        + " in time.");
    outlying =
        new Suspects(
            "outliers",
            "Row %d lies %.1f error sds from the model, and may pull the answer. Rows found that far"
                + " out: %d.",
            "Check those rows and leave them out with observations.use"
                + (student || persistent || full ? "." : ", or set degreesOfFreedom."));
  }

  /**
   * @param exact the misfit of an exact posterior, if its expectation is known
   */
  static Stream<Finding> of(@Nullable Residuals residuals, @Nullable Misfit exact) {
    ResidualFindings findings =
        new ResidualFindings(residuals == null ? null : residuals.observations().errors());
    if (exact != null) {
      findings.checkSize(null, exact, 1);
      findings.checkSlack(exact);
    }
    if (residuals != null && residuals.rows().length > 0) {
      findings.checkRows(residuals, exact == null);
    }
    return Stream.of(
            findings.tooSmall,
            findings.tooLarge,
            findings.correlated,
            findings.biased,
            findings.outlying)
        .flatMap(Suspects::finding);
  }

  private void checkRows(Residuals residuals, boolean pooled) {
    Observations observations = residuals.observations();
    int[] rows = residuals.rows();
    double[] scores = residuals.scores();
    Map<String, int[]> sites = Sites.rows(observations, row -> !Double.isNaN(scores[row]));
    boolean named = observations.labels().site() != null;
    double spread = Math.sqrt(residuals.misfit() / rows.length);
    if (pooled) {
      checkSize(null, new Misfit(residuals.misfit(), rows.length), 1);
    }
    sites.forEach(
        (name, siteRows) -> {
          String site = named ? name : null;
          double[] z = Vectors.pick(scores, siteRows);
          if (sites.size() > 1) {
            checkSize(site, new Misfit(squares(z), z.length), sites.size());
          }
          double lagged =
              observations.labels().time() == null ? 0 : SiteFit.laggedCorrelation(z, z, 1);
          double critical = STANDARD.inverseSurvivalProbability(FALSE_ALARMS / 2 / sites.size());
          if (lagged > CORRELATED && lagged * Math.sqrt(z.length) > critical) {
            correlated.add(site, lagged, Map.of("autocorrelation", lagged), at(site), lagged);
          }
          double mean = Moments.mean(z, 1)[0];
          double independent = z.length * (lagged > 0 ? (1 - lagged) / (1 + lagged) : 1);
          double size = Math.abs(mean) / Math.max(1, Moments.of(z, 1).sd()[0]);
          if (size > BIASED && size * Math.sqrt(independent) > critical) {
            String side = mean > 0 ? "above" : "below";
            biased.add(site, size, Map.of("meanResidual", mean), at(site), Math.abs(mean), side);
          }
        });
    checkOutliers(rows, scores, Math.max(1, spread));
  }

  private void checkSize(@Nullable String site, Misfit misfit, int tests) {
    if (misfit.expected() >= 1
        && misfit.ratio() > TOO_SMALL
        && misfit.chanceOfMore() < FALSE_ALARMS / 2 / tests) {
      tooSmall.add(site, misfit.ratio(), evidence(misfit), at(site), misfit.ratio());
    }
  }

  private void checkSlack(Misfit misfit) {
    if (misfit.expected() >= 1
        && misfit.ratio() < TOO_LARGE
        && misfit.actual() > 0
        && misfit.chanceOfMore() > 1 - FALSE_ALARMS) {
      tooLarge.add(null, 0, evidence(misfit), misfit.ratio());
    }
  }

  private static Map<String, Double> evidence(Misfit misfit) {
    return Map.of(
        "ratio", misfit.ratio(), "misfit", misfit.actual(), "expectedMisfit", misfit.expected());
  }

  private void checkOutliers(int[] rows, double[] scores, double spread) {
    double chance = FALSE_ALARMS / 2 / rows.length;
    double limit = spread * Math.max(OUTLYING, STANDARD.inverseSurvivalProbability(chance));
    int[] far = Arrays.stream(rows).filter(row -> Math.abs(scores[row]) > limit).toArray();
    for (int row : far) {
      double sds = Math.abs(scores[row]);
      Map<String, Double> evidence =
          Map.of("count", (double) far.length, "row", (double) row, "sds", sds);
      outlying.add(null, sds, evidence, row, sds, far.length);
    }
  }

  private static String at(@Nullable String site) {
    return site == null ? "" : " at " + site;
  }

  private static double squares(double[] values) {
    return Arrays.stream(values).map(z -> z * z).sum();
  }
}
