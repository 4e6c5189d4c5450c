package org.backwind.inversions;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.backwind.job.JobLimits;
import org.backwind.node.Canceller;
import org.backwind.node.Resources;
import org.backwind.node.Settings;
import org.backwind.web.Problem;
import org.backwind.web.RequestMemory;
import org.springframework.http.HttpStatus;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Bounds the time and memory of what a request computes itself: a job's checks, or a query. */
@Component
public final class RequestLimits implements AutoCloseable {
  private final ScheduledThreadPoolExecutor alarms =
      new ScheduledThreadPoolExecutor(1, new CustomizableThreadFactory("time-limit-"));
  private final RequestMemory memory;
  private final int elements;
  private final Duration time;

  RequestLimits(RequestMemory memory, Settings settings) {
    this.memory = memory;
    elements = settings.limits().elements();
    time = settings.limits().requestTime();
    alarms.setRemoveOnCancelPolicy(true);
  }

  /**
   * Does work that reads a document. What the reading claims comes out of the memory that all
   * requests share, until {@code scope} closes.
   *
   * @param what the subject of a refusal
   */
  public <T> T within(String what, Resources scope, Function<JobLimits, T> work) {
    JobLimits limits =
        new JobLimits(
            elements,
            memory.capacity() / Double.BYTES,
            values -> memory.reserve(what, values * Double.BYTES, scope));
    Canceller canceller = new Canceller();
    canceller.enter();
    Future<?> alarm = alarms.schedule(canceller::cancel, time.toMillis(), TimeUnit.MILLISECONDS);
    try {
      return work.apply(limits);
    } catch (RuntimeException failure) {
      if (canceller.isCancelled()) {
        throw new Problem(
            HttpStatus.CONTENT_TOO_LARGE,
            "%s was stopped after %d s, which is this server's limit."
                .formatted(what, time.toSeconds()));
      }
      throw failure;
    } finally {
      alarm.cancel(false);
      canceller.leave();
    }
  }

  @Override
  public void close() {
    alarms.shutdownNow();
  }
}
