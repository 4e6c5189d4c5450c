package org.backwind.queue;

import java.util.UUID;

/**
 * Work for a worker: one artifact of one inversion.
 *
 * @param quick whether it should take seconds at most, and so may pass long tasks
 */
public record Task(UUID inversion, String artifact, String owner, Memory memory, boolean quick) {
  /** The artifact whose task is the solve itself. */
  public static final String RESULT = "result.json";

  public boolean isSolve() {
    return artifact.equals(RESULT);
  }
}
