package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.List;
import org.backwind.inference.Draws;

/** Samples until the draws have converged, and retunes the sampler when they are not going to. */
final class Run {
  /** The share of the kept transitions that may diverge. */
  private static final double DIVERGENT_SHARE = 0.001;

  private static final int MOST_RETUNINGS_FOR_DIVERGENCE = 5;
  private static final int MOST_RETUNINGS_FOR_MIXING = 4;

  /** The ESS for each transition below which retuning is worth the draws that it throws away. */
  private static final double SLOW = Double.parseDouble(System.getProperty("slow", "0.06"));

  /** A run gives up once it would need this many times the time that is left. */
  private static final double HOPELESS = 20;

  private static final int LEAST_LENGTH = 64;
  private static final int LONGEST = 1 << 29;

  private final Target target;
  private final Sampler sampler;
  private final int targetEss;
  private final Clock clock;
  private int forDivergence;
  private int forMixing;
  private double ess = Double.NaN;

  Run(Target target, Sampler sampler, int targetEss, Clock clock) {
    this.target = target;
    this.sampler = sampler;
    this.targetEss = targetEss;
    this.clock = clock;
  }

  SampledPosterior sample() {
    sampler.warmUp(clock);
    Recorder recorder = recorder();
    int length = Math.max(LEAST_LENGTH, Math.min(4 * LEAST_LENGTH, 2 * targetEss / Sampler.CHAINS));
    while (true) {
      double secondsBefore = clock.secondsLeft();
      int added = length - recorder.transitions();
      int goal = length;
      double planned = Double.isNaN(ess) ? 2.0 * goal : goal;
      recorder.extendTo(
          length,
          sampler,
          clock,
          t ->
              clock.report(
                  "sampling",
                  0.3
                      + 0.65
                          * t
                          / planned
                          * Math.min(
                              1, Double.isNaN(ess) ? 1 : ess * goal / (goal - added) / targetEss),
                  ess));
      double secondsPerTransition = (secondsBefore - clock.secondsLeft()) / added;
      Draws draws = recorder.draws();
      Assessment assessment = new Assessment(target.sampled(), draws);
      ess = assessment.leastEss();
      Tally tally = recorder.tally();
      boolean diverging = tally.divergent > DIVERGENT_SHARE * tally.transitions;
      double shortfall = assessment.shortfall(targetEss);
      if (HamiltonianSampler.DEBUG) System.err.printf("  check %d: ess %.0f rhat %.3f/%.3f acc %.2f div %d evals %d t %.3f %s%n", length, ess, assessment.greatestRhat(), assessment.rhatLimit(targetEss), tally.meanAcceptance(), tally.divergent, sampler.evaluations(), 3600 - clock.secondsLeft(), assessment.failures(targetEss).stream().findFirst().orElse(""));

      // A divergence or two in a short stretch may be chance, which more draws will tell.
      boolean clearlyDiverging =
          diverging
              && (tally.divergent > 2 + 2 * DIVERGENT_SHARE * tally.transitions || shortfall < 0.7);
      boolean slow = ess < SLOW * tally.transitions && shortfall > 3;
      if (!clock.expired() && retune(clearlyDiverging, slow, length)) {
        recorder = recorder();
        length = Math.min(length * (clearlyDiverging ? 1 : 2), 64 * LEAST_LENGTH);
        ess = Double.NaN;
        continue;
      }
      boolean hopeless =
          length > 32 * LEAST_LENGTH
              && (length * (shortfall - 1) * secondsPerTransition > HOPELESS * clock.secondsLeft()
                  || ess < 2 * Sampler.CHAINS && length > 512 * LEAST_LENGTH);
      boolean stop = clock.expired() || hopeless || length >= LONGEST;
      if (stop || (shortfall <= 1 && (!diverging || clearlyDiverging))) {
        if (target.collapses()) {
          draws = target.complete(draws);
          assessment = new Assessment(target.model(), draws);
          shortfall = assessment.shortfall(targetEss);
        }
        if (stop || shortfall <= 1) {
          return finish(draws, assessment, tally, hopeless);
        }
      }
      length =
          (int)
              Math.min(LONGEST, Math.ceil(length * Math.min(4, Math.max(1.15, 1.08 * shortfall))));
    }
  }

  private boolean retune(boolean diverging, boolean slow, int length) {
    if (diverging
        ? forDivergence++ < MOST_RETUNINGS_FOR_DIVERGENCE
        : slow && forMixing++ < MOST_RETUNINGS_FOR_MIXING) {
      clock.report("retuning", 0, Double.NaN);
      sampler.retune(diverging, length, clock);
      return true;
    }
    return false;
  }

  private Recorder recorder() {
    return new Recorder(
        target.sampled().variables(),
        McmcEngine.mostDraws(target.model(), targetEss) / Sampler.CHAINS);
  }

  private SampledPosterior finish(
      Draws draws, Assessment assessment, Tally tally, boolean hopeless) {
    List<String> failures = new ArrayList<>(assessment.failures(targetEss));
    if (!failures.isEmpty()) {
      failures.add(
          hopeless
              ? "Sampling stopped early, since it could not have converged within sampling.maxSeconds."
              : "Sampling reached sampling.maxSeconds.");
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
        new SamplerReport(tally.transitions, tally.divergent, sampler.evaluations(), failures);
    return new SampledPosterior(target.model(), draws, report, assessment.statistics());
  }
}
