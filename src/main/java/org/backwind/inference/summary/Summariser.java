package org.backwind.inference.summary;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.backwind.inference.Posterior;
import org.backwind.inference.analytic.GaussianPosterior;
import org.backwind.inference.mcmc.SampledPosterior;
import org.backwind.inference.summary.ResidualFindings.Misfit;
import org.backwind.model.Derived;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/** Puts a result together, and decides which of its parts are cheap enough to be in it. */
final class Summariser {
  /** A sampler has read the sensitivity thousands of times, but an exact solve perhaps not once. */
  private static final long MOST_EXACT_ENTRIES = 1 << 22;

  private static final long MOST_SAMPLED_ENTRIES = 1 << 27;
  private static final int FEW_DRAWS = 400;
  private static final int FEW_ROWS = 500;
  private static final int FEW_VALUES = 1 << 17;
  private static final double FEW_OPERATIONS = 1e9;

  private final Posterior posterior;
  private final Model model;
  private final Marginals marginals;
  private final Map<String, double[]> truth;
  private final int used;
  private final int unknowns;
  private final @Nullable Fit fit;

  /** How many draws the influence of the priors may use. */
  private final int draws;

  /** Null if it would cost too much. */
  private final @Nullable PriorInfluence influence;

  Summariser(Posterior posterior, long seed, Map<String, double[]> truth) {
    this.posterior = posterior;
    this.truth = truth;
    model = posterior.model();
    marginals = Marginals.of(posterior, seed);
    unknowns = Layout.of(model.variables()).size();
    Observations observations = model.observations();
    used = observations == null ? 0 : observations.fittedRows().length;
    fit =
        observations == null || observations.design()
            ? null
            : Fit.within(
                exact() ? MOST_EXACT_ENTRIES : MOST_SAMPLED_ENTRIES, marginals, observations);
    boolean refactors =
        model.variables().stream()
            .map(variable -> variable.prior().correlation())
            .anyMatch(correlation -> correlation != null && !WeightedVariance.fixed(correlation));
    draws = refactors ? FEW_DRAWS : Math.max(FEW_DRAWS, FEW_VALUES / unknowns);
    double operations =
        model.variables().stream().mapToDouble(v -> PriorPull.operations(v, draws)).sum();
    influence =
        exact() || operations <= FEW_OPERATIONS ? PriorInfluence.of(marginals, draws) : null;
  }

  private boolean exact() {
    return posterior instanceof GaussianPosterior;
  }

  private boolean design() {
    return fit == null && model.observations() != null;
  }

  Summary summary(boolean marginalSds) {
    List<Derived> subjects = model.variables().stream().map(Marginals::subject).toList();
    Map<String, Estimate> variables =
        withTruth(
            subjects,
            marginalSds || !exact() ? marginals.estimates(subjects) : withoutSds(subjects));
    Map<String, Estimate> totals = withTruth(model.totals(), marginals.totals(model.totals()));
    Map<String, Estimate> quantities =
        withTruth(model.quantities(), marginals.estimates(model.quantities()));
    if (influence != null && sensitivityIsCheap()) {
      for (Derived total : model.totals()) {
        double[] sensitivity = influence.sensitivity(total.expression());
        totals.computeIfPresent(total.name(), (name, e) -> e.with(null, sensitivity, null));
      }
    }
    Residuals residuals = fit == null || whiteningIsCostly(fit) ? null : Residuals.of(fit);
    Figures figures =
        posterior instanceof SampledPosterior sampled
            ? sampledFigures(sampled, residuals, List.of(variables, totals))
            : exactFigures((GaussianPosterior) posterior, marginalSds);
    Misfit misfit = null;
    Misfit priorCost = null;
    if (marginalSds
        && fit != null
        && model.conditions().isEmpty()
        && posterior instanceof GaussianPosterior gaussian) {
      // Under the model the misfit averages rows − dofs, and the prior cost dofs less the flat.
      misfit = new Misfit(gaussian.misfit(), used - gaussian.dofs());
      // Errors that are too small strain the prior too, through no fault of its own.
      double inflation =
          misfit.expected() >= 1 ? Math.max(1, misfit.actual() / misfit.expected()) : 1;
      priorCost = new Misfit(gaussian.priorCost() / inflation, gaussian.dofs() - flat());
    }
    List<Finding> findings =
        Stream.of(
                Finding.unconverged(posterior, "The job"),
                marginals instanceof SampledMarginals sampled
                    ? ModeFindings.of(sampled, variables, totals)
                    : Stream.<Finding>empty(),
                ResidualFindings.of(residuals, misfit),
                PriorFindings.of(model, exact(), variables, totals, priorCost),
                design() ? Stream.<Finding>empty() : Finding.undefined(quantities))
            .flatMap(Function.identity())
            .toList();
    return new Summary(
        marginals.engine(), variables, totals, quantities, findings, sites(), figures);
  }

  private Map<String, Estimate> withoutSds(List<Derived> subjects) {
    Map<String, Estimate> estimates = new LinkedHashMap<>();
    for (Derived subject : subjects) {
      Expression elements = subject.expression();
      Moments means = new Moments(marginals.mean(elements), Numbers.missing(elements.size()));
      estimates.put(subject.name(), Estimate.exact(subject, means, marginals.prior(elements)));
    }
    return estimates;
  }

  private int flat() {
    return Layout.of(
            model.variables().stream().filter(v -> v.prior().family() == Family.FLAT).toList())
        .size();
  }

  private boolean whiteningIsCostly(Fit residuals) {
    return residuals.observations().errors().covariance() != null
        && Math.pow(used, 3) > (exact() ? FEW_OPERATIONS / 10 : FEW_OPERATIONS * 100);
  }

  /**
   * From draws it needs them all, since its Monte Carlo error grows with the number of unknowns.
   */
  private boolean sensitivityIsCheap() {
    Observations observations = model.observations();
    long elements = model.totals().stream().mapToLong(total -> total.expression().size()).sum();
    return exact()
        ? observations == null
            || Fit.entries(observations) + unknowns * elements <= MOST_EXACT_ENTRIES
        : draws >= Math.min(marginals.draws().count(), 10 * FEW_DRAWS);
  }

  private Map<String, Estimate> withTruth(List<Derived> subjects, Map<String, Estimate> estimates) {
    for (Derived subject : truth.isEmpty() ? List.<Derived>of() : subjects) {
      double[] actual = Expressions.evaluate(subject.expression(), truth);
      estimates.computeIfPresent(subject.name(), (name, e) -> e.with(null, null, actual));
    }
    return estimates;
  }

  private @Nullable Map<String, SiteFit> sites() {
    if (fit == null || !fit.complete()) {
      return null;
    }
    boolean small = fit.observations().rows() <= FEW_ROWS && unknowns <= FEW_ROWS;
    return SiteFit.bySite(fit, small ? Rows.of(marginals, fit, FEW_DRAWS).predictive() : null);
  }

  private Figures exactFigures(GaussianPosterior gaussian, boolean marginalSds) {
    return new Figures(
        null,
        null,
        null,
        marginalSds ? Numbers.orNull(gaussian.dofs()) : null,
        Numbers.orNull(gaussian.priorCost()),
        Numbers.orNull((gaussian.misfit() + gaussian.priorCost()) / used),
        Numbers.orNull(gaussian.logEvidence()),
        used,
        null,
        null,
        null,
        List.of());
  }

  private Figures sampledFigures(
      SampledPosterior sampled,
      @Nullable Residuals residuals,
      List<Map<String, Estimate>> estimates) {
    boolean known = influence != null && fit != null;
    double priorCost = known ? Objects.requireNonNull(influence).priorCost() : Double.NaN;
    double misfit =
        residuals != null && residuals.rows().length == used ? residuals.misfit() : Double.NaN;
    return new Figures(
        Numbers.orNull(all(estimates, Estimate::ess).min().orElse(Double.NaN)),
        Numbers.orNull(all(estimates, Estimate::rhat).max().orElse(Double.NaN)),
        sampled.report().divergences(),
        known ? Numbers.orNull(Objects.requireNonNull(influence).dofs()) : null,
        Numbers.orNull(priorCost),
        Numbers.orNull((misfit + priorCost) / used),
        null,
        used,
        sampled.draws().chains(),
        sampled.draws().length(),
        sampled.report().gradients(),
        sampled.report().failures());
  }

  private static DoubleStream all(
      List<Map<String, Estimate>> estimates, Function<Estimate, List<@Nullable Double>> statistic) {
    return estimates.stream()
        .flatMap(group -> group.values().stream())
        .flatMap(estimate -> statistic.apply(estimate).stream())
        .filter(Objects::nonNull)
        .mapToDouble(Double::doubleValue);
  }
}
