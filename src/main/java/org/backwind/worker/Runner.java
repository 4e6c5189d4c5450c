package org.backwind.worker;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.backwind.database.Trouble;
import org.backwind.inversions.Status;
import org.backwind.job.Fault;
import org.backwind.linalg.Workspace;
import org.backwind.node.Resources;
import org.backwind.queue.Claim;
import org.backwind.queue.Setback;
import org.backwind.web.Problem;
import org.backwind.web.Problems;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import org.springframework.stereotype.Component;

/** Sees an attempt through to one of its endings, whatever goes wrong. */
@Component
record Runner(Computations computations, Endings endings, MeterRegistry meters) {
  private static final Logger LOG = LoggerFactory.getLogger(Runner.class);
  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final Duration[] BUCKETS = {
    Duration.ofMillis(10),
    Duration.ofMillis(100),
    Duration.ofSeconds(1),
    Duration.ofSeconds(10),
    Duration.ofMinutes(1),
    Duration.ofMinutes(10),
    Duration.ofHours(1)
  };

  void run(Attempt attempt) {
    Claim claim = attempt.claim();
    MDC.put("job", claim.task().inversion().toString());
    record(Timer.builder("backwind.queue.wait"), claim.waitedSeconds());
    LOG.info("Computing {}", claim.task().artifact());
    try {
      attempt.canceller().enter();
      computeAndStore(attempt);
    } catch (Exception | VirtualMachineError | LinkageError | AssertionError failure) {
      if (attempt.canceller().isCancelled()) {
        LOG.info("Stopped after {} s", (float) attempt.seconds());
      } else {
        fail(attempt, failure);
      }
    } finally {
      attempt.canceller().leave();
      MDC.remove("job");
    }
  }

  private void computeAndStore(Attempt attempt) throws Exception {
    try (Resources scope = new Resources()) {
      scope.add(Workspace.open());
      patiently(computations.compute(attempt, scope))
          .ifPresentOrElse(
              outcome -> ended(attempt, outcome.kind(), outcome.status()),
              () ->
                  LOG.info("Dropped its outcome: the job was cancelled, or another worker has it"));
    }
  }

  private void fail(Attempt attempt, Throwable failure) {
    try {
      if (Trouble.behind(failure).isPresent()) {
        LOG.warn("Handing it back: {}", failure.toString());
        Thread.sleep(PAUSE.toMillis());
        patiently(Executors.callable(() -> endings.handBack(attempt.claim(), Setback.INTERRUPTED)));
      } else {
        Fault why = Problems.of(failure).map(Runner::fault).orElseGet(() -> bug(failure));
        if (patiently(() -> endings.fail(attempt.claim(), why))) {
          ended(attempt, "none", Status.FAILED);
        }
      }
    } catch (Exception e) {
      // With no more heartbeats, the task will be taken for a dead worker's and tried again.
      LOG.warn("Could not record the failure: {}", e.toString());
    }
  }

  /** Outlasts a database restart or a full disk; only stopping the attempt ends the wait. */
  private static <T> T patiently(Callable<T> step) throws Exception {
    while (true) {
      try {
        return step.call();
      } catch (Exception failure) {
        if (Trouble.behind(failure).isEmpty()) {
          throw failure;
        }
        LOG.warn("Cannot store yet: {}", Trouble.behind(failure).get());
        Thread.sleep(PAUSE.toMillis());
      }
    }
  }

  private static Fault fault(Problem problem) {
    return new Fault(problem.faults().get(0).pointer(), problem.detail());
  }

  private static Fault bug(Throwable failure) {
    LOG.error("A task failed", failure);
    return new Fault("", Problems.BUG);
  }

  private void ended(Attempt attempt, String engine, Status status) {
    LOG.info("Ended as {} after {} s", status, (float) attempt.seconds());
    record(
        Timer.builder("backwind.solve").tag("engine", engine).tag("status", status.toString()),
        attempt.seconds());
  }

  private void record(Timer.Builder timer, double seconds) {
    timer
        .serviceLevelObjectives(BUCKETS)
        .register(meters)
        .record(Duration.ofNanos((long) (seconds * 1e9)));
  }
}
