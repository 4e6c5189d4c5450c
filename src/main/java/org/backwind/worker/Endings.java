package org.backwind.worker;

import org.backwind.inversions.Artifacts;
import org.backwind.inversions.InversionTable;
import org.backwind.inversions.Status;
import org.backwind.job.Fault;
import org.backwind.queue.Claim;
import org.backwind.queue.Setback;
import org.backwind.queue.Task;
import org.backwind.queue.TaskQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * The ways in which an attempt ends. Each is one transaction, and does nothing if the claim is
 * lost.
 */
@Component
public record Endings(
    TaskQueue queue,
    InversionTable inversions,
    Artifacts artifacts,
    TransactionTemplate transaction) {
  private static final Logger LOG = LoggerFactory.getLogger(Endings.class);
  private static final int MAX_DEATHS = 3;

  /** Ends the task and stores its outcome. Returns false, storing nothing, if the claim is lost. */
  boolean finish(Claim claim, Runnable store) {
    return Boolean.TRUE.equals(
        transaction.execute(
            status -> {
              if (!queue.finish(claim)) {
                return false;
              }
              store.run();
              return true;
            }));
  }

  boolean fail(Claim claim, Fault why) {
    Task task = claim.task();
    return finish(
        claim,
        () -> {
          if (task.isSolve()) {
            inversions.end(task.inversion(), Status.FAILED, why);
          } else {
            artifacts.refuse(task.inversion(), task.artifact(), why.detail());
          }
        });
  }

  void handBack(Claim claim, Setback why) {
    transaction.executeWithoutResult(
        status -> {
          if (queue.handBack(claim, why) && claim.task().isSolve()) {
            inversions.requeue(claim.task().inversion());
          }
        });
  }

  /** The worker that held this attempt has stopped sending heartbeats. */
  public void workerDied(String taskId, long token) {
    transaction.executeWithoutResult(status -> queue.lock(taskId, token).ifPresent(this::died));
  }

  private void died(Claim claim) {
    int deaths = claim.deaths() + 1;
    LOG.warn("The worker of job {} died ({} of {})", claim.task().inversion(), deaths, MAX_DEATHS);
    if (deaths < MAX_DEATHS) {
      handBack(claim, Setback.WORKER_DIED);
    } else {
      String detail =
          "The worker died %d times while running this, so it will not be tried again. It may need more memory than the workers have."
              .formatted(deaths);
      fail(claim, new Fault("", detail));
    }
  }
}
