package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.List;
import org.backwind.inference.Draws;

/** Samples until the draws have converged, and retunes the sampler when they are not going to. */
final class Run {
  /** The share of the kept transitions that may diverge. */
  private static final double DIVERGENT_SHARE = 0.001;

  private static final int MOST_RETUNINGS = 5;

  /** The ESS for each transition below which retuning is worth its cost. */
  private static final double SLOW = 0.05;

  /**
   * Above this R-hat the chains had not yet arrived, and their draws are thrown away on retuning.
   */
  private static final double UNSETTLED = 1.1;

  /** A run gives up once it would need this many times the time that is left. */
  private static final double HOPELESS = 20;

  /** Between checks. The worst element's shortfall is too noisy to plan further ahead by. */
  private static final double LEAST_GROWTH = 1.15;

  private static final double MOST_GROWTH = 1.5;

  /** The draws before the first check for each effective one, and the same if they are spaced. */
  private static final double FIRST = 2.7;

  private static final double FIRST_SPACED = 1.7;

  /** Within this factor of the target, the run is on course. */
  private static final double NEAR = 3;

  /**
   * Lengths of each chain: the least that shows anything, and that from which a run may give up.
   */
  private static final int SHORTEST = 64;

  private static final int LONG = 4096;
  private static final int LONGEST = 1 << 29;

  private final Target target;
  private final Sampler sampler;
  private final int targetEss;
  private final Clock clock;
  private Recorder recorder;
  private int retuningsForDivergence;
  private int retuningsForMixing;

  /** At the last check. */
  private double ess = Double.NaN;

  private double secondsPerTransition;

  Run(Target target, Sampler sampler, int targetEss, Clock clock) {
    this.target = target;
    this.sampler = sampler;
    this.targetEss = targetEss;
    this.clock = clock;
    recorder = recorder(target, targetEss);
  }

  private static Recorder recorder(Target target, int targetEss) {
    return new Recorder(
        target.sampled().variables(),
        target.spacing(),
        McmcEngine.mostDraws(target.model(), targetEss) / Ensemble.CHAINS);
  }

  SampledPosterior sample() {
    sampler.warmUp(clock);
    double first = (target.spacing() > 1 ? FIRST_SPACED : FIRST) * targetEss / Ensemble.CHAINS;
    extendTo(target.spacing() * Math.max(SHORTEST, Math.min(4 * SHORTEST, first)));
    while (true) {
      Draws draws = recorder.draws();
      Assessment assessment = new Assessment(target.sampled(), draws, targetEss);
      ess = assessment.leastEss();
      double shortfall = assessment.shortfall();
      Tally tally = recorder.tally();
      double allowed = DIVERGENT_SHARE * tally.transitions;
      boolean calm = tally.divergent <= allowed;
      // A divergence or two in a short stretch may be chance, which more draws will tell.
      boolean diverging = !calm && (tally.divergent > 2 + 2 * allowed || shortfall < 0.7);
      if (worthRetuning(diverging, shortfall)) {
        retune(diverging, assessment);
        continue;
      }
      boolean stop = clock.expired() || hopeless(shortfall);
      if (stop || (shortfall <= 1 && (calm || diverging))) {
        if (target.collapses()) {
          clock.report("drawing the state", 0, ess);
          draws = target.complete(draws);
          assessment = new Assessment(target.model(), draws, targetEss);
          shortfall = assessment.shortfall();
        }
        if (stop || shortfall <= 1) {
          return finish(draws, assessment);
        }
      }
      lengthen(shortfall);
      if (calm && !target.collapses()) {
        awaitWorst(assessment);
      }
    }
  }

  private boolean worthRetuning(boolean diverging, double shortfall) {
    if (clock.expired()) {
      return false;
    } else if (diverging) {
      return retuningsForDivergence++ < MOST_RETUNINGS;
    }
    boolean slow = ess < SLOW * recorder.tally().transitions && shortfall > NEAR;
    return slow && retuningsForMixing++ < MOST_RETUNINGS;
  }

  private void retune(boolean diverging, Assessment assessment) {
    int length = recorder.transitions();
    clock.report("retuning", 0, ess);
    sampler.retune(diverging, Math.min(length, LONG), clock);
    if (!clock.expired() && (diverging || !(assessment.greatestRhat() < UNSETTLED))) {
      recorder = recorder(target, targetEss);
      ess = Double.NaN;
    }
    extendTo(diverging ? length + 1 : 2.0 * length);
  }

  private boolean hopeless(double shortfall) {
    int length = recorder.transitions();
    boolean stuck = ess < 2 * Ensemble.CHAINS && length > 8 * LONG;
    double secondsNeeded = length * (shortfall - 1) * secondsPerTransition;
    return length >= LONGEST
        || (length >= LONG && (stuck || secondsNeeded > HOPELESS * clock.secondsLeft()));
  }

  /** While the run is on course, samples on until an assessment's worst elements have their ESS. */
  private void awaitWorst(Assessment last) {
    while (!clock.expired() && recorder.transitions() < LONGEST) {
      double shortfall = last.shortfallOfWorst(recorder.draws());
      if (!(shortfall > 1 && shortfall < NEAR)) {
        return;
      }
      ess = targetEss / shortfall;
      lengthen(shortfall);
    }
  }

  private void lengthen(double shortfall) {
    double growth = Math.min(MOST_GROWTH, Math.max(LEAST_GROWTH, 1.08 * shortfall));
    extendTo(Math.ceil(recorder.transitions() * growth));
  }

  private void extendTo(double transitions) {
    int length = (int) Math.min(LONGEST, transitions);
    int before = recorder.transitions();
    double secondsBefore = clock.secondsLeft();
    double needed = Math.max(length, ess > 0 ? before * targetEss / ess : 2.0 * length);
    recorder.extendTo(
        length,
        sampler,
        clock,
        done ->
            clock.report(
                "sampling", 0.3 + 0.68 * done / needed, before > 0 ? ess * done / before : ess));
    secondsPerTransition = (secondsBefore - clock.secondsLeft()) / (length - before);
  }

  private SampledPosterior finish(Draws draws, Assessment assessment) {
    Tally tally = recorder.tally();
    List<String> failures = new ArrayList<>(assessment.failures());
    if (draws.length() < SHORTEST / 2) {
      failures.add(
          "Each chain has only " + draws.length() + " draws, too few to judge convergence by.");
    }
    if (!failures.isEmpty()) {
      failures.add(
          clock.expired()
              ? "Sampling reached sampling.maxSeconds."
              : "Sampling stopped early, since it could not have converged within sampling.maxSeconds.");
    }
    if (tally.divergent > DIVERGENT_SHARE * tally.transitions) {
      failures.add(
          tally.divergent
              + " of "
              + tally.transitions
              + " transitions diverged, which is more than 0.1%.");
    }
    if (tally.accepted == 0) {
      failures.add("No proposal was accepted, so the chains never moved.");
    }
    SamplerReport report =
        new SamplerReport(tally.transitions, tally.divergent, sampler.gradients(), failures);
    return new SampledPosterior(target.model(), draws, report, assessment.statistics());
  }
}
