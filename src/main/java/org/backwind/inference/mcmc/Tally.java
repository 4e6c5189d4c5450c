package org.backwind.inference.mcmc;

/** Counts what became of some transitions. */
final class Tally {
  long transitions;
  long accepted;

  /** Those that blew up at the usual step, and those that also did at a shorter one. */
  long retried;

  long divergent;

  /** Accepted jumps between modes. */
  long jumped;

  /** Those that ended behind a wall, which says nothing about the step size. */
  long walled;

  /** The sum of the others' acceptance probabilities. */
  double acceptance;

  void add(Tally other) {
    transitions += other.transitions;
    accepted += other.accepted;
    retried += other.retried;
    divergent += other.divergent;
    jumped += other.jumped;
    walled += other.walled;
    acceptance += other.acceptance;
  }

  double meanAcceptance() {
    return acceptance / (transitions - walled);
  }
}
