package org.backwind.node;

import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Stops one piece of work by interrupting its thread, and never what that thread does next. */
public final class Canceller {
  private @Nullable Thread thread;
  private boolean cancelled;

  /** From now until {@link #leave}, cancelling interrupts the calling thread. */
  public synchronized void enter() {
    if (cancelled) {
      throw new CancellationException();
    }
    thread = Thread.currentThread();
  }

  /** Clears any interrupt. */
  public synchronized void leave() {
    thread = null;
    Thread.interrupted();
  }

  public synchronized boolean isCancelled() {
    return cancelled;
  }

  public synchronized void cancel() {
    cancelled = true;
    if (thread != null) {
      thread.interrupt();
    }
  }
}
