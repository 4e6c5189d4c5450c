package org.backwind.inference.summary;

import static org.backwind.inference.summary.Suspects.FALSE_ALARMS;

import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.backwind.inference.summary.ResidualFindings.Misfit;
import org.backwind.model.ErrorModel;
import org.backwind.model.Model;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.distribution.Marginal;
import org.backwind.model.expression.Expressions;
import org.backwind.model.simulation.Points;
import org.backwind.model.simulation.PriorValues;
import org.jspecify.annotations.Nullable;

/** Findings from comparing the posterior with the prior. */
final class PriorFindings {
  private static final NormalDistribution STANDARD = NormalDistribution.of(0, 1);
  private static final double HARDLY_NARROWED = 0.1;
  private static final double STRAINED = 1.5;

  /** A half-normal's median is 0.30 of its 97.5% point, and an exponential's 0.19. */
  private static final double PILED_UP = 0.27;

  /** The share of the prior, next to the bound, that holds the bulk of a pressed posterior. */
  private static final double NEAR_BOUND = 0.2;

  private final Suspects conflicts =
      new Suspects(
          "priorConflict",
          "The data move %s by %.1f times what the prior expects, so the two disagree and the answer"
              + " is a compromise.",
          "Check the prior's mean and units and the background. If they are right, widen the prior,"
              + " or make its sd a variable.");
  private final Suspects unseen =
      new Suspects(
          "totalHardlySeen",
          "The data narrow %s by only %.0f%%, so it is mostly the prior's figure.",
          "Report it as the prior's, or add observations that are sensitive to it.");
  private final Suspects pressed =
      new Suspects(
          "pressedAgainstBound",
          "%s is pressed against its %s bound of %.4g, so the bound sets it and not the data.",
          "Move that bound outwards and run the job again.");

  private PriorFindings() {}

  /**
   * @param priorCost of an exact posterior, against its expectation, if that is known
   */
  static Stream<Finding> of(
      Model model,
      boolean exact,
      Map<String, Estimate> variables,
      Map<String, Estimate> totals,
      @Nullable Misfit priorCost) {
    PriorFindings findings = new PriorFindings();

    int tests =
        Stream.concat(variables.values().stream(), totals.values().stream())
            .mapToInt(estimate -> estimate.labels().size())
            .sum();
    double critical = STANDARD.inverseSurvivalProbability(FALSE_ALARMS / 2 / Math.max(1, tests));
    totals.forEach((name, total) -> findings.checkShifts(name, total, exact, critical));
    if (model.observations() != null) {
      totals.forEach((name, total) -> findings.checkSeen(name, total, exact));
    }
    Set<String> settings = settings(model);
    for (Variable variable : model.variables()) {
      Estimate estimate = Objects.requireNonNull(variables.get(variable.name()));
      if (exact) {
        findings.checkShifts(variable.name(), estimate, true, critical);
      } else if (variable.prior().parents().isEmpty()) {
        findings.checkAgainstPrior(
            variable, estimate, critical, settings.contains(variable.name()));
      }
    }
    if (priorCost != null && priorCost.expected() >= 1) {
      findings.checkCost(priorCost);
    }
    return Stream.of(findings.conflicts, findings.unseen, findings.pressed)
        .flatMap(Suspects::finding);
  }

  /** The variables that set errors or other priors, whose bounds are a guess and not physics. */
  private static Set<String> settings(Model model) {
    Set<String> names = new HashSet<>();
    model.variables().forEach(variable -> names.addAll(variable.prior().parents()));
    Observations observations = model.observations();
    if (observations != null) {
      ErrorModel errors = observations.errors();
      ModelError modelError = errors.modelError();
      ModelError.Persistence persistence = modelError == null ? null : modelError.persistence();
      Stream.of(
              errors.weight(),
              modelError == null ? null : modelError.sd().source(),
              persistence == null ? null : persistence.timescale())
          .filter(Objects::nonNull)
          .forEach(expression -> names.addAll(Expressions.variables(expression)));
    }
    return names;
  }

  private void checkCost(Misfit cost) {
    if (cost.ratio() > STRAINED && cost.chanceOfMore() < FALSE_ALARMS) {
      conflicts.add(
          null, cost.ratio(), Map.of("ratio", cost.ratio()), "the variables", cost.ratio());
    }
  }

  /** Under a Gaussian model, the posterior mean varies about the prior's by √(priorSd² − sd²). */
  private void checkShifts(String name, Estimate estimate, boolean exact, double critical) {
    for (int i = 0; i < estimate.labels().size(); i++) {
      double mean = Numbers.at(estimate.mean(), i);
      double priorMean = Numbers.at(estimate.priorMean(), i);
      double priorSd = Numbers.at(estimate.priorSd(), i);
      double shift = Math.abs(mean - priorMean) / priorSd;
      if (exact && shift > 1) {
        // Without the sd, the shift is understated.
        double sd = Objects.requireNonNullElse(estimate.sd().get(i), 0.0);
        shift /= Math.sqrt(1 - Math.pow(sd / priorSd, 2));
      } else if (mean > priorMean && priorMean > 0) {
        // The prior may be skewed: ask also a lognormal with the same moments.
        double logSd = Math.sqrt(Math.log1p(Math.pow(priorSd / priorMean, 2)));
        shift = Math.min(shift, Math.log(mean / priorMean) / logSd + logSd / 2);
      }
      if (shift > critical && Double.isFinite(shift)) {
        addConflict(estimate.elementName(name, i), shift, mean, priorMean);
      }
    }
  }

  private void addConflict(String element, double shift, double mean, double priorMean) {
    Map<String, Double> evidence = Map.of("ratio", shift, "mean", mean, "priorMean", priorMean);
    conflicts.add(element, shift, evidence, element, shift);
  }

  private void checkSeen(String name, Estimate total, boolean exact) {
    for (int i = 0; i < total.labels().size(); i++) {
      double reduction = Numbers.at(total.uncertaintyReduction(), i);
      // A skewed posterior that the data have moved up is wider, although they see it well.
      double moved = Math.abs(Numbers.at(total.mean(), i) - Numbers.at(total.priorMean(), i));
      if (reduction < HARDLY_NARROWED && (exact || moved < Numbers.at(total.priorSd(), i) / 2)) {
        String element = total.elementName(name, i);
        Map<String, Double> evidence = Map.of("uncertaintyReduction", reduction);
        unseen.add(element, -reduction, evidence, element, 100 * Math.max(0, reduction));
      }
    }
  }

  private void checkAgainstPrior(
      Variable variable, Estimate estimate, double critical, boolean setting) {
    Family family = variable.prior().family();
    boolean bounded = variable.prior().truncated() || family == Family.UNIFORM;
    if (family == Family.CATEGORICAL) {
      return;
    }
    PriorValues prior = new PriorValues(variable.prior(), new Points(1, Map.of()));
    for (int i = 0; i < variable.size(); i++) {
      if (Numbers.at(estimate.priorSd(), i) == 0) {
        continue;
      }
      Marginal marginal = prior.marginal(0, i);
      String element = estimate.elementName(variable.name(), i);
      double below = marginal.cdf(estimate.quantile(0.5, i));
      double tail = Math.max(Double.MIN_NORMAL, Math.min(below, 1 - below));
      // Next to a bound, a small tail is no conflict: the density there may be the highest.
      double shift =
          bounded || !(tail < FALSE_ALARMS) ? 0 : STANDARD.inverseSurvivalProbability(tail);
      if (shift > critical) {
        addConflict(
            element, shift, Numbers.at(estimate.mean(), i), Numbers.at(estimate.priorMean(), i));
      }
      if (bounded && setting) {
        if (marginal.quantile(0) != 0 && marginal.cdf(estimate.quantile(0.84, i)) < NEAR_BOUND) {
          checkBound(element, "lower", marginal.quantile(0), estimate, i, 0.975);
        } else if (marginal.cdf(estimate.quantile(0.16, i)) > 1 - NEAR_BOUND) {
          checkBound(element, "upper", marginal.quantile(1), estimate, i, 0.025);
        }
      }
    }
  }

  private void checkBound(
      String element, String side, double bound, Estimate estimate, int i, double farSide) {
    double median = estimate.quantile(0.5, i);
    double shape = (median - bound) / (estimate.quantile(farSide, i) - bound);
    if (shape < PILED_UP) {
      pressed.add(element, -shape, Map.of("bound", bound, "median", median), element, side, bound);
    }
  }
}
