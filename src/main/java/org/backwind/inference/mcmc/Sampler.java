package org.backwind.inference.mcmc;

/** A way to move the chains. */
interface Sampler {
  Ensemble ensemble();

  /** Moves every chain of a group once. */
  Tally transition(int group);

  /** Brings the chains into the posterior and tunes the moves. Stops early once time is up. */
  void warmUp(Clock clock);

  /**
   * Tunes again after a stretch of sampling that went badly.
   *
   * @param diverged whether the fault was divergences, and not slow mixing
   * @param length the transitions that each chain made in that stretch
   */
  void retune(boolean diverged, int length, Clock clock);

  /** At how many points a gradient has been taken. */
  long gradients();
}
