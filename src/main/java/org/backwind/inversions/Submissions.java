package org.backwind.inversions;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.backwind.database.Blobs;
import org.backwind.files.FileStore;
import org.backwind.files.FileTable;
import org.backwind.files.OpenFile;
import org.backwind.files.Received;
import org.backwind.files.StorageLimits;
import org.backwind.inference.Engines;
import org.backwind.job.Job;
import org.backwind.job.JobReader;
import org.backwind.linalg.Workspace;
import org.backwind.node.DataFolder;
import org.backwind.node.Resources;
import org.backwind.queue.Admission;
import org.backwind.queue.Memory;
import org.backwind.queue.Task;
import org.backwind.queue.TaskQueue;
import org.backwind.web.Json;
import org.backwind.web.Problems;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.JsonNode;

/** Checks a job and then accepts it, its files and its task in one transaction. */
@Component
record Submissions(
    InversionTable inversions,
    Artifacts artifacts,
    FileStore files,
    FileTable fileTable,
    TaskQueue queue,
    Admission admission,
    StorageLimits storage,
    DataFolder folder,
    RequestLimits limits,
    EarlierResults earlier,
    TransactionTemplate transaction) {
  private static final Logger LOG = LoggerFactory.getLogger(Submissions.class);

  /** A worker holds the document as a tree, twice while it reads it. */
  private static final int HEAP_PER_JSON_BYTE = 16;

  Inversion submit(
      String owner, JsonNode document, List<Received> sent, @Nullable String key, Resources scope)
      throws IOException {
    IdempotencyKey idempotency =
        key == null || key.isBlank() ? null : IdempotencyKey.of(key, document, sent);
    Optional<Inversion> replayed = replay(owner, idempotency);
    if (replayed.isPresent()) {
      return replayed.get();
    }
    admission.checkLength(owner);
    scope.add(Workspace.open());
    var arrays =
        new OwnerArrays(new OwnerArrays.Stores(files, folder, earlier), owner, sent, scope);
    Job job =
        limits.within(
            "Reading this job", scope, bounds -> JobReader.check(document, arrays, bounds));
    byte[] resolved = Json.MAPPER.writeValueAsBytes(job.resolved());
    Memory memory =
        Effort.memory(job).plus(Memory.inHeap((long) HEAP_PER_JSON_BYTE * resolved.length));
    admission.checkMemory(Effort.subject(job), memory);
    Engines.check(job.model(), job.engine(), job.sampling());
    double operations = Effort.operations(job);

    storage.charge(owner, resolved.length);
    List<Runnable> newFiles = new ArrayList<>();
    for (OpenFile file : arrays.unsaved()) {
      newFiles.add(files.save(owner, file, false, scope));
    }
    Optional<Inversion> accepted =
        transaction.execute(
            status -> {
              Optional<Inversion> inserted =
                  inversions.insert(owner, job.name(), memory.total(), idempotency);
              if (inserted.isPresent()) {
                UUID id = inserted.get().id();
                newFiles.forEach(Runnable::run);
                job.files().forEach(file -> fileTable.link(id, UUID.fromString(file.id())));
                artifacts.put(id, Artifacts.JOB, Blobs.small(owner, () -> resolved));
                queue.add(new Task(id, Task.RESULT, owner, memory, operations));
              }
              return inserted;
            });
    Inversion inversion =
        Objects.requireNonNull(accepted)
            .or(() -> replay(owner, idempotency))
            .orElseThrow(Problems::deletedMeanwhile);
    LOG.debug("Accepted job {}", inversion.id());
    return inversion;
  }

  private Optional<Inversion> replay(String owner, @Nullable IdempotencyKey key) {
    return key == null ? Optional.empty() : inversions.withKey(owner, key).map(key::replay);
  }
}
