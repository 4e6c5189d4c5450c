package org.backwind.web;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.backwind.node.Resources;
import org.backwind.node.Sizes;
import org.springframework.http.HttpStatus;

/** Memory that requests share. Those that do not fit yet wait a little. */
public class MemoryPool {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final long capacity;
  private final Map<Resources, Long> held = new HashMap<>();
  private long used;
  private long heldByWaiters;

  public MemoryPool(long capacity) {
    this.capacity = capacity;
  }

  public synchronized boolean hasRoomFor(long bytes) {
    return bytes <= capacity - used;
  }

  public long capacity() {
    return capacity;
  }

  public static Problem tooLarge(String what, long bytes, long limit) {
    return new Problem(
        HttpStatus.CONTENT_TOO_LARGE,
        "%s needs about %s of memory, and this server allows %s."
            .formatted(what, Sizes.text(bytes), Sizes.text(limit)));
  }

  /** Holds memory until {@code scope} closes. A scope that has the whole pool waits for no more. */
  public void reserve(String what, long bytes, Resources scope) {
    if (bytes > capacity) {
      throw tooLarge(what, bytes, capacity);
    }
    if (take(bytes, scope)) {
      scope.add(() -> release(scope));
    }
  }

  /** Says whether this is the scope's first share. */
  private synchronized boolean take(long bytes, Resources scope) {
    long own = held.getOrDefault(scope, 0L);
    long more = Math.min(bytes, capacity - own);
    // Those who wait while they hold a share must not all wait for each other.
    if (own > 0 && heldByWaiters + own + more > capacity) {
      throw busy();
    }
    heldByWaiters += own;
    try {
      awaitRoomFor(more);
    } finally {
      heldByWaiters -= own;
    }
    used += more;
    return held.put(scope, own + more) == null;
  }

  private synchronized void awaitRoomFor(long bytes) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!hasRoomFor(bytes)) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        throw busy();
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CancellationException();
      }
    }
  }

  private synchronized void release(Resources scope) {
    used -= Objects.requireNonNull(held.remove(scope));
    notifyAll();
  }

  private static Problem busy() {
    return new Problem(
        HttpStatus.SERVICE_UNAVAILABLE, "Other requests hold the memory. Try again shortly.");
  }
}
