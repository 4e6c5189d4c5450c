package org.backwind.web;

import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.backwind.node.Resources;
import org.backwind.node.Sizes;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** The half of the heap that requests may use together. Those that do not fit yet wait a little. */
@Component
public final class RequestMemory {
  private static final int UNIT = 1024;
  private static final int WAIT_SECONDS = 20;

  private final long capacity = Runtime.getRuntime().maxMemory() / 2;
  private final Semaphore free = new Semaphore((int) (capacity / UNIT));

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
