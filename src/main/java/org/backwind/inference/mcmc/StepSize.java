package org.backwind.inference.mcmc;

/**
 * Steers one group's step size to a target acceptance over a window, by stochastic approximation.
 */
final class StepSize {
  private static final double LEAST = 1e-6;

  /** A retry holds up the whole group, and so counts as this many rejections more. */
  private static final double RETRY_COST = 8;

  private final double target;
  private final double greatest;
  private double value;
  private int updates;

  /** A mean of the log values that weighs the later ones more. */
  private double settled;

  StepSize(double start, double target, double greatest) {
    this.target = target;
    this.greatest = greatest;
    value = start;
    settled = Math.log(start);
  }

  double value() {
    return value;
  }

  double settled() {
    return Math.exp(settled);
  }

  void update(Tally tally) {
    if (tally.walled < tally.transitions) {
      updates++;
      // The rejection rate goes as about the square of the step.
      double lost = 1 - tally.meanAcceptance() + RETRY_COST * tally.retried / tally.transitions;
      double miss = Math.min(3, lost / (1 - target) - 1);
      value =
          Math.max(LEAST, Math.min(greatest, value * Math.exp(-0.5 * miss / Math.sqrt(updates))));
      settled += (Math.log(value) - settled) * 3 / (updates + 2);
    }
  }
}
