package org.backwind.queue;

import java.util.UUID;

/**
 * Work for a worker: one artifact of one inversion.
 *
 * @param operations a guess at its floating-point operations, which may be far off
 */
public record Task(
    UUID inversion, String artifact, String owner, Memory memory, double operations) {
  /** A few seconds of one core. */
  public static final double QUICK_OPERATIONS = 1e11;

  /** The artifact whose task is the solve itself. */
  public static final String RESULT = "result.json";

  /** Whether it should take seconds at most, and so may pass long tasks. */
  public boolean looksQuick() {
    return operations <= QUICK_OPERATIONS;
  }

  public boolean isSolve() {
    return artifact.equals(RESULT);
  }
}
