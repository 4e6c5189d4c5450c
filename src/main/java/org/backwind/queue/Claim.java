package org.backwind.queue;

/**
 * A worker's hold on a task.
 *
 * @param token differs for each attempt; a write with an old one changes nothing
 * @param deaths how many workers have died with this task
 * @param trials how many trials it has outlasted
 * @param last whether it left the queue empty
 */
public record Claim(
    String id, Task task, long token, int deaths, int trials, double waitedSeconds, boolean last) {
  /** It may have killed its last worker, and must not take other jobs down with the next. */
  public boolean runsAlone() {
    return deaths > 0;
  }
}
