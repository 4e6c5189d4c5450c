package org.backwind.queue;

/**
 * A worker's hold on a task.
 *
 * @param token differs for each attempt; a write with an old one changes nothing
 * @param deaths how many workers have died with this task
 */
public record Claim(String id, Task task, long token, int deaths, double waitedSeconds) {
  /** It may have killed its last worker, and must not take other jobs down with the next. */
  public boolean runsAlone() {
    return deaths > 0;
  }
}
