package org.backwind.worker;

import org.backwind.inference.Monitor;
import org.backwind.inversions.Inversion.Progress;
import org.backwind.node.Canceller;
import org.backwind.queue.Claim;

/** One try at a task by this process: its progress, and the means to stop it. */
final class Attempt implements Monitor {
  static final String STORING = "storing";

  private final Claim claim;
  private final long began = System.nanoTime();
  private volatile Progress progress = new Progress("reading", 0, null);
  private final Canceller canceller = new Canceller();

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

  /** Cancel it once the claim is lost or given up. */
  Canceller canceller() {
    return canceller;
  }

  /** False once it is stopped, or has only its outcome left to store. */
  boolean isComputing() {
    return !canceller.isCancelled() && !progress.phase().equals(STORING);
  }
}
