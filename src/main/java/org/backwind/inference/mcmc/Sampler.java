package org.backwind.inference.mcmc;

/** A way to move the chains, in groups that each keep to one thread. */
interface Sampler {
  /**
   * The groups and their size are fixed, so that a seed gives one answer on any number of threads.
   */
  int GROUPS = 2;

  int CHAINS_PER_GROUP = Integer.getInteger("lanes", 8);
  int CHAINS = GROUPS * CHAINS_PER_GROUP;

  Chains chains(int group);

  /** Moves every chain of a group once. */
  Tally transition(int group);

  /** Brings the chains into the posterior and tunes the moves. Stops early once time is up. */
  void warmUp(Clock clock);

  /**
   * Tunes again after a stretch of sampling that went badly, whose draws are then thrown away.
   *
   * @param diverged whether the fault was divergences, and not slow mixing
   * @param length the transitions that each chain made in that stretch
   */
  void retune(boolean diverged, int length, Clock clock);

  /** How many points have been evaluated. */
  long evaluations();
}
