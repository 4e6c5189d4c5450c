package org.backwind.queue;

/** Why a task goes back to the queue. */
public enum Setback {
  /** Nothing that the task is to blame for, such as a worker that stops. */
  INTERRUPTED,
  OUTLASTED_TRIAL,
  WORKER_DIED
}
