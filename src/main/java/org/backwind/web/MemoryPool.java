package org.backwind.web;

import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.backwind.node.Resources;
import org.backwind.node.Sizes;
import org.springframework.http.HttpStatus;

/** Memory that requests share. Those that do not fit yet wait a little. */
public class MemoryPool {
  private static final int UNIT = 1024;
  private static final int WAIT_SECONDS = 20;

  private final long capacity;
  private final Semaphore free;

  public MemoryPool(long capacity) {
    this.capacity = capacity;
    free = new Semaphore((int) Math.min(Integer.MAX_VALUE, capacity / UNIT));
  }

  public boolean hasRoomFor(long bytes) {
    return free.availablePermits() >= bytes / UNIT;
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

  /** Holds memory until {@code scope} closes. */
  public void reserve(String what, long bytes, Resources scope) {
    if (bytes > capacity) {
      throw tooLarge(what, bytes, capacity);
    }
    int units = (int) (bytes / UNIT);
    try {
      if (!free.tryAcquire(units, WAIT_SECONDS, TimeUnit.SECONDS)) {
        throw new Problem(
            HttpStatus.SERVICE_UNAVAILABLE, "Other requests hold the memory. Try again shortly.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
    scope.add(() -> free.release(units));
  }
}
