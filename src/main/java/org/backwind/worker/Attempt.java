package org.backwind.worker;

import java.util.concurrent.CancellationException;
import org.backwind.inference.Monitor;
import org.backwind.inversions.Inversion.Progress;
import org.backwind.queue.Claim;
import org.jspecify.annotations.Nullable;

/** One try at a task by this process: its progress, and the means to stop it. */
final class Attempt implements Monitor {
  private final Claim claim;
  private final long began = System.nanoTime();
  private volatile Progress progress = new Progress("reading", 0, null);
  private @Nullable Thread thread;
  private boolean stopped;

  Attempt(Claim claim) {
    this.claim = claim;
  }

  Claim claim() {
    return claim;
  }

  double seconds() {
    return (System.nanoTime() - began) / 1e9;
  }

  Progress progress() {
    return progress;
  }

  /** The fraction never goes back, and the last known ESS stays on show. */
  @Override
  public void progress(String phase, double fraction, double ess) {
    Progress before = progress;
    progress =
        new Progress(
            phase,
            fraction > before.fraction() ? Math.min(1, fraction) : before.fraction(),
            Double.isFinite(ess) ? Double.valueOf(ess) : before.ess());
  }

  /** From now until {@link #leave}, stopping interrupts the calling thread. */
  synchronized void enter() {
    if (stopped) {
      throw new CancellationException();
    }
    thread = Thread.currentThread();
  }

  /** Clears any interrupt, which must not reach the thread's next task. */
  synchronized void leave() {
    thread = null;
    Thread.interrupted();
  }

  synchronized boolean isStopped() {
    return stopped;
  }

  /** Call this once the claim is lost or given up. */
  synchronized void stop() {
    stopped = true;
    if (thread != null) {
      thread.interrupt();
    }
  }
}
