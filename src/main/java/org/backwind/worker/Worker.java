package org.backwind.worker;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.jdbc.JdbcTaskRepositoryContext;
import com.github.kagkarlsson.scheduler.jdbc.PostgreSqlJdbcCustomization;
import com.github.kagkarlsson.scheduler.task.CompletionHandler;
import com.github.kagkarlsson.scheduler.task.Execution;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.backwind.database.Notifications;
import org.backwind.database.Notifications.Event;
import org.backwind.inversions.InversionTable;
import org.backwind.node.Settings;
import org.backwind.queue.Admission;
import org.backwind.queue.Claim;
import org.backwind.queue.Memory;
import org.backwind.queue.Setback;
import org.backwind.queue.TaskQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.context.SmartLifecycle;
import org.springframework.dao.DataAccessException;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Runs db-scheduler in this process, with {@link Slots} choosing what it takes. */
@Component
@ConditionalOnExpression("${backwind.workers} > 0")
final class Worker implements SmartLifecycle, Notifications.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final int MISSED_HEARTBEATS = 5;
  private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(250);
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);
  private static final Duration ANNOUNCE_INTERVAL = Duration.ofSeconds(15);

  private final String name = UUID.randomUUID().toString();
  private final ScheduledExecutorService ticker =
      Executors.newSingleThreadScheduledExecutor(new CustomizableThreadFactory("progress-"));
  private final Object claiming = new Object();
  private final AtomicBoolean retriesDue = new AtomicBoolean();
  private final TaskQueue queue;
  private final Admission admission;
  private final InversionTable inversions;
  private final Runner runner;
  private final Endings endings;
  private final Settings settings;
  private final Slots slots;
  private final Scheduler scheduler;
  private volatile Instant connectedAt = Instant.now();
  private volatile boolean tasksMayWait;
  private volatile boolean running;

  Worker(
      DataSource dataSource,
      TaskQueue queue,
      Admission admission,
      InversionTable inversions,
      Runner runner,
      Endings endings,
      Notifications notifications,
      Settings settings) {
    this.queue = queue;
    this.admission = admission;
    this.inversions = inversions;
    this.runner = runner;
    this.endings = endings;
    this.settings = settings;
    slots = new Slots(queue, name, settings.workers(), Memory.available(settings), this::evict);
    var task =
        Tasks.custom(TaskQueue.TASK_NAME, Attempt.class)
            .onDeadExecution((dead, operations) -> onDead(dead.getExecution()))
            .execute((instance, context) -> execute(instance.getData()));
    scheduler =
        Scheduler.create(dataSource, task)
            .schedulerName(new SchedulerName.Fixed(name))
            .jdbcCustomization(new Picker())
            .threads(slots.threads())
            .pollUsingLockAndFetch(0.5, 1)
            .pollingInterval(POLL_INTERVAL)
            .heartbeatInterval(settings.heartbeat())
            .missedHeartbeatsLimit(MISSED_HEARTBEATS)
            .shutdownMaxWait(Duration.ofSeconds(2))
            .build();
    notifications.subscribe(this);
  }

  /** Takes the place of the library's own query for due tasks. */
  private final class Picker extends PostgreSqlJdbcCustomization {
    Picker() {
      super(false, false);
    }

    @Override
    public List<Execution> lockAndFetchSingleStatement(
        JdbcTaskRepositoryContext context, Instant now, int limit, boolean byPriority) {
      // One at a time, so that a failure in a later claim cannot strand an earlier one.
      synchronized (claiming) {
        try {
          return running ? claim().map(a -> execution(a, now)).stream().toList() : List.of();
        } catch (DataAccessException e) {
          LOG.warn("Cannot take tasks: {}", e.getMostSpecificCause().getMessage());
          return List.of();
        }
      }
    }

    private Optional<Attempt> claim() {
      tasksMayWait = true;
      Optional<Attempt> retry = retriesDue.getAndSet(false) ? slots.claimRetry() : Optional.empty();
      return retry.or(slots::claimNext);
    }

    private Execution execution(Attempt attempt, Instant now) {
      Claim claim = attempt.claim();
      tasksMayWait = !claim.last();
      pollIfTasksMayWait();
      var instance = new TaskInstance<>(TaskQueue.TASK_NAME, claim.id(), attempt);
      return new Execution(
          now, instance, true, name, null, null, claim.deaths(), now, claim.token());
    }
  }

  private CompletionHandler<Attempt> execute(Attempt attempt) {
    try {
      slots.awaitRoom(attempt);
      runner.run(attempt);
    } catch (InterruptedException stopping) {
      Thread.currentThread().interrupt();
    } finally {
      slots.release(attempt);
      pollIfTasksMayWait();
    }
    // The task's row went in the transaction that stored its outcome.
    return (complete, operations) -> {};
  }

  /** A task that joins an empty queue sets off a poll by its own notification. */
  private void pollIfTasksMayWait() {
    if (tasksMayWait) {
      scheduler.triggerCheckForDueExecutions();
    }
  }

  /** If the database is away, the missing heartbeats hand the task back in the end. */
  private void evict(Attempt attempt, Setback why) {
    attempt.canceller().cancel();
    quietly(() -> endings.handBack(attempt.claim(), why)).run();
  }

  private void onDead(Execution execution) {
    if (slots.running().stream()
        .anyMatch(
            attempt ->
                attempt.claim().id().equals(execution.getId())
                    && attempt.claim().token() == execution.version)) {
      // It is this process that was slow.
      return;
    }
    // While the database was away nobody could send heartbeats; give the living time to resume.
    if (connectedAt.plus(settings.heartbeat().multipliedBy(2)).isBefore(Instant.now())) {
      endings.workerDied(execution.getId(), execution.version);
    }
  }

  @Override
  public void on(Event event, UUID inversion) {
    if (event == Event.QUEUED) {
      scheduler.triggerCheckForDueExecutions();
    } else if (event == Event.WITHDRAWN) {
      // Asks the database, since the inversion may have been given a new task since.
      slots.running().stream()
          .filter(attempt -> attempt.claim().task().inversion().equals(inversion))
          .forEach(attempt -> ticker.execute(quietly(() -> check(attempt))));
    }
  }

  @Override
  public void onReconnect() {
    connectedAt = Instant.now();
  }

  /** Stops an attempt whose claim is lost, and publishes the progress of any other. */
  private void check(Attempt attempt) {
    Claim claim = attempt.claim();
    if (!queue.isHeld(claim)) {
      attempt.canceller().cancel();
    } else if (claim.task().isSolve()) {
      inversions.report(claim.task().inversion(), attempt.progress());
    }
  }

  @Override
  public void start() {
    running = true;
    admission.announce(name);
    every(ANNOUNCE_INTERVAL, () -> admission.announce(name));
    every(
        PROGRESS_INTERVAL,
        () -> slots.running().stream().filter(a -> a.seconds() > 0.1).forEach(this::check));
    every(PROGRESS_INTERVAL, slots::endTrials);
    every(POLL_INTERVAL, () -> retriesDue.set(true));
    scheduler.start();
  }

  /** Hands running tasks back at once, without waiting for them to notice. */
  @Override
  public void stop() {
    List<Attempt> attempts;
    synchronized (claiming) {
      running = false;
      attempts = slots.running();
    }
    ticker.shutdown();
    attempts.forEach(attempt -> attempt.canceller().cancel());
    attempts.forEach(attempt -> evict(attempt, Setback.INTERRUPTED));
    quietly(() -> admission.retire(name)).run();
    scheduler.stop();
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  private void every(Duration interval, Runnable step) {
    long millis = interval.toMillis();
    var unused =
        ticker.scheduleWithFixedDelay(quietly(step), millis, millis, TimeUnit.MILLISECONDS);
  }

  /** For steps that are repeated, or that the heartbeats make up for. */
  private static Runnable quietly(Runnable step) {
    return () -> {
      try {
        step.run();
      } catch (RuntimeException | OutOfMemoryError e) {
        LOG.debug("A step of the worker's housekeeping failed", e);
      }
    };
  }
}
