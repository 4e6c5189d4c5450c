package org.backwind.inference.mcmc;

/**
 * Shortens each group's step while its trajectories keep blowing up. A retry costs six transitions,
 * yet retries are too rare for a warm-up to measure. A step changes at most a few times, so the
 * chains converge as those with a fixed one do.
 */
final class Caution {
  /** The share of transitions with a retry at which a shorter step costs as much as it saves. */
  private static final double USUAL = 0.06;

  /** The retries beyond that share that bring a cut. */
  private static final double EXCESS = 2.5;

  private static final double CUT = 0.85;
  private static final int MOST_CUTS = 3;

  /** Cumulative sums (Page 1954). */
  private final double[] excess = new double[Ensemble.MOST_GROUPS];

  private final int[] cuts = new int[Ensemble.MOST_GROUPS];

  /** What the tuned step is multiplied by. */
  double factor(int group) {
    return Math.pow(CUT, cuts[group]);
  }

  void update(int group, Tally tally) {
    excess[group] = Math.max(0, excess[group] + Math.min(1, tally.retried) - USUAL);
    if (excess[group] > EXCESS && cuts[group] < MOST_CUTS) {
      cuts[group]++;
      excess[group] = 0;
    }
  }
}
