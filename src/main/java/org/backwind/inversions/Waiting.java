package org.backwind.inversions;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.backwind.database.Notifications;
import org.backwind.database.Notifications.Event;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;
import org.springframework.web.context.request.async.DeferredResult;

/** Holds answers for {@code Prefer: wait=N} (RFC 7240), without holding a thread. */
@Component
public final class Waiting implements Notifications.Listener, SmartLifecycle, AutoCloseable {
  private static final Pattern WAIT = Pattern.compile("(?i)(?:^|,)\\s*wait\\s*=\\s*\"?(\\d+)");
  private static final int MAX_SECONDS = 60;
  private static final int MOMENT_MILLIS = 100;

  private final Map<UUID, List<Runnable>> checks = new ConcurrentHashMap<>();
  private final ExecutorService checkers =
      Executors.newFixedThreadPool(2, new CustomizableThreadFactory("waiting-"));
  private volatile boolean running;

  Waiting(Notifications notifications) {
    notifications.subscribe(this);
  }

  /**
   * Answers as soon as the answer is final, or else with what it is when the caller's time is up.
   *
   * @param answer asked now, and whenever a task of the inversion ends
   */
  public <T> DeferredResult<T> until(
      UUID inversion, @Nullable String prefer, Callable<T> answer, Predicate<T> isFinal) {
    long seconds = seconds(prefer);
    DeferredResult<T> held = new DeferredResult<>(1000 * Math.max(1, seconds));
    Runnable check = () -> settle(held, answer, isFinal.or(any -> seconds == 0 || !running));
    held.onTimeout(() -> settle(held, answer, any -> true));
    held.onCompletion(() -> forget(inversion, check));
    watch(inversion, check);
    check.run();
    return held;
  }

  /**
   * As {@link #until}, but an answer that is ready within a moment is returned as it is. A deferred
   * one takes a second pass through the server, which is a good part of a small job's time.
   */
  <T> Object plainOrDeferred(
      UUID inversion, @Nullable String prefer, Supplier<T> answer, Predicate<T> isFinal)
      throws InterruptedException {
    Semaphore news = new Semaphore(0);
    Runnable wake = news::release;
    watch(inversion, wake);
    try {
      T now = answer.get();
      if (seconds(prefer) == 0 || isFinal.test(now)) {
        return now;
      }
      if (news.tryAcquire(MOMENT_MILLIS, TimeUnit.MILLISECONDS)) {
        T later = answer.get();
        if (isFinal.test(later)) {
          return later;
        }
      }
    } finally {
      forget(inversion, wake);
    }
    return until(inversion, prefer, answer::get, isFinal);
  }

  private void watch(UUID inversion, Runnable check) {
    checks.merge(
        inversion, List.of(check), (a, b) -> Stream.concat(a.stream(), b.stream()).toList());
  }

  private void forget(UUID inversion, Runnable check) {
    checks.compute(inversion, (id, all) -> without(all, check));
  }

  private static <T> void settle(DeferredResult<T> held, Callable<T> answer, Predicate<T> enough) {
    try {
      if (!held.isSetOrExpired()) {
        Optional.of(answer.call()).filter(enough).ifPresent(held::setResult);
      }
    } catch (Exception e) {
      held.setErrorResult(e);
    }
  }

  private static @Nullable List<Runnable> without(@Nullable List<Runnable> all, Runnable done) {
    List<Runnable> rest =
        all == null ? List.of() : all.stream().filter(c -> !c.equals(done)).toList();
    return rest.isEmpty() ? null : rest;
  }

  private static long seconds(@Nullable String prefer) {
    Matcher wait = WAIT.matcher(prefer == null ? "" : prefer);
    return wait.find() ? (long) Math.min(MAX_SECONDS, Double.parseDouble(wait.group(1))) : 0;
  }

  @Override
  public void on(Event event, UUID inversion) {
    if (event != Event.QUEUED) {
      checks.getOrDefault(inversion, List.of()).forEach(checkers::execute);
    }
  }

  @Override
  public void onReconnect() {
    checks.values().forEach(all -> all.forEach(checkers::execute));
  }

  @Override
  public void start() {
    running = true;
  }

  /** Answers everyone now, so that shutting down waits for nobody. */
  @Override
  public void stop() {
    running = false;
    checks.values().forEach(all -> all.forEach(Runnable::run));
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public void close() {
    checkers.shutdownNow();
  }
}
