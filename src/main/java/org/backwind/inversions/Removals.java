package org.backwind.inversions;

import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.backwind.database.Blobs;
import org.backwind.files.FileStore;
import org.backwind.files.FileTable;
import org.backwind.files.StoredFile;
import org.backwind.node.Settings;
import org.backwind.queue.TaskQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Cancels and deletes jobs, and sweeps up what has expired or was left half done. */
@Component
record Removals(
    InversionTable inversions,
    Artifacts artifacts,
    FileStore files,
    FileTable fileTable,
    Blobs blobs,
    TaskQueue queue,
    Settings settings,
    TransactionTemplate transaction) {
  private static final Logger LOG = LoggerFactory.getLogger(Removals.class);
  private static final int EXPIRED_AT_A_TIME = 1000;

  /** Changes nothing if the job ends first. */
  void cancel(Inversion inversion) {
    if (!inversion.status().hasEnded()) {
      transaction.executeWithoutResult(
          status -> {
            queue.withdraw(inversion.id());
            inversions.end(inversion.id(), Status.CANCELLED, null);
          });
    }
  }

  void delete(Inversion inversion) {
    UUID id = inversion.id();
    List<StoredFile> used = fileTable.usedBy(id);
    List<UUID> contents =
        transaction.execute(
            status -> {
              queue.withdraw(id);
              List<UUID> stored = artifacts.blobsOf(id);
              inversions.delete(id);
              return stored;
            });
    blobs.release(contents);
    used.forEach(file -> files.delete(inversion.owner(), file, false));
  }

  @Scheduled(fixedDelay = 5, timeUnit = TimeUnit.SECONDS)
  void deleteExpired() {
    Duration retention = settings.retention();
    if (retention != null) {
      for (Inversion expired : inversions.endedLongerAgoThan(retention, EXPIRED_AT_A_TIME)) {
        delete(expired);
        LOG.info("Deleted job {}, which ended more than {} ago", expired.id(), retention);
      }
    }
  }

  @Scheduled(fixedDelay = 10, timeUnit = TimeUnit.MINUTES)
  void sweep() {
    fileTable.sweep();
    blobs.sweep();
  }
}
