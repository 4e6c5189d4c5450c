package org.backwind.inference.mcmc;

import org.backwind.inference.Monitor;

/** A run's time limit, and its reports of progress. */
final class Clock {
  private final long start = System.nanoTime();
  private final double limit;
  private final Monitor monitor;
  private double fraction;

  Clock(double maxSeconds, Monitor monitor) {
    limit = maxSeconds;
    this.monitor = monitor;
  }

  double secondsLeft() {
    return limit - (System.nanoTime() - start) / 1e9;
  }

  boolean expired() {
    return secondsLeft() <= 0;
  }

  /** The fraction that is reported never falls, even when draws are thrown away. */
  synchronized void report(String phase, double done, double ess) {
    fraction = Math.max(fraction, Math.min(done, 0.99));
    monitor.progress(phase, fraction, ess);
  }
}
