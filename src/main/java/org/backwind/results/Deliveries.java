package org.backwind.results;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Optional;
import java.util.UUID;
import org.backwind.database.Blobs;
import org.backwind.files.StorageLimits;
import org.backwind.inversions.Artifacts;
import org.backwind.inversions.Inversion;
import org.backwind.inversions.Waiting;
import org.backwind.linalg.Workspace;
import org.backwind.node.DataFolder;
import org.backwind.node.Resources;
import org.backwind.node.Scratch;
import org.backwind.queue.Admission;
import org.backwind.queue.Memory;
import org.backwind.queue.Task;
import org.backwind.queue.TaskQueue;
import org.backwind.web.Download;
import org.backwind.web.Problem;
import org.backwind.web.RequestMemory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.MediaTypeFactory;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;
import org.springframework.web.context.request.async.DeferredResult;

/** Answers a request for a {@link Product}: at once if it is cheap or stored, else by the queue. */
@Component
public record Deliveries(
    Solutions solutions,
    Products products,
    Artifacts artifacts,
    TaskQueue queue,
    Admission admission,
    StorageLimits storage,
    RequestMemory memory,
    Waiting waiting,
    DataFolder folder,
    Blobs blobs) {
  private static final Logger LOG = LoggerFactory.getLogger(Deliveries.class);

  /** Products are guessed by their memory: one that takes up to 256 MB looks quick. */
  private static final double OPERATIONS_PER_BYTE = Task.QUICK_OPERATIONS / (256 << 20);

  /** The name's extension gives the media type. */
  public DeferredResult<ResponseEntity<Download>> deliver(
      String owner, UUID id, String name, @Nullable String prefer) throws IOException {
    Inversion inversion = solutions.finished(owner, id);
    Optional<ResponseEntity<Download>> known = progress(id, name);
    if (known.isEmpty()) {
      Optional<Download> computed = computeOrQueue(inversion, name);
      if (computed.isPresent()) {
        DeferredResult<ResponseEntity<Download>> now = new DeferredResult<>();
        now.setResult(answer(name, computed.get()));
        return now;
      }
    }
    return waiting.until(
        id,
        prefer,
        () -> progress(id, name).orElseThrow(() -> Problem.notFound("inversion", id)),
        answer -> answer.getStatusCode() == HttpStatus.OK);
  }

  /** The product if it is stored, 202 if it is on its way, and nothing if nobody has asked. */
  private Optional<ResponseEntity<Download>> progress(UUID id, String name) {
    // In this order, since a task becomes an artifact in one step and never the other way.
    if (queue.contains(id, name)) {
      return Optional.of(ResponseEntity.accepted().header(HttpHeaders.RETRY_AFTER, "1").build());
    }
    Optional<Download> stored = artifacts.find(id, name);
    Optional<String> refusal =
        stored.isPresent() ? Optional.empty() : artifacts.takeRefusal(id, name);
    if (refusal.isPresent()) {
      throw new Problem(HttpStatus.UNPROCESSABLE_CONTENT, refusal.get());
    }
    return stored.map(content -> answer(name, content));
  }

  private Optional<Download> computeOrQueue(Inversion inversion, String name) throws IOException {
    try (Resources scope = new Resources()) {
      scope.add(Workspace.open());
      Product product = products.find(inversion, name, scope);
      if (product.costly() || product.memoryBytes() > memory.capacity() / 4) {
        // The worker restores the posterior too, which takes no more than solving for it did.
        Memory needed =
            Memory.inHeap(product.memoryBytes()).plus(new Memory(inversion.memoryBytes(), 0));
        admission.checkMemory(name, needed);
        admission.checkLength(inversion.owner());
        storage.charge(inversion.owner(), 0);
        queue.add(
            new Task(
                inversion.id(),
                name,
                inversion.owner(),
                needed,
                needed.total() * OPERATIONS_PER_BYTE));
        return Optional.empty();
      }
      memory.reserve(name, product.memoryBytes(), scope);
      // Written whole before the answer begins, so that a failure can still be a problem.
      Scratch file = scope.add(folder.newScratch());
      file.write(product.content());
      long size = Files.size(file.path());
      if (product.kept()) {
        keep(inversion, name, file, scope);
      }
      // An open file stays readable after the scope has deleted it.
      InputStream content = Files.newInputStream(file.path());
      return Optional.of(
          new Download(
              size,
              out -> {
                try (content) {
                  content.transferTo(out);
                }
              }));
    }
  }

  /** The caller gets the product even if there is no room to keep it. */
  private void keep(Inversion inversion, String name, Scratch file, Resources scope)
      throws IOException {
    try {
      storage.charge(inversion.owner(), Files.size(file.path()));
      Blobs.Pending content = blobs.transfer(inversion.owner(), file.path(), scope).finish();
      artifacts.put(inversion.id(), name, content);
    } catch (Problem | DataAccessException e) {
      LOG.info("Did not keep {} of job {}: {}", name, inversion.id(), e.toString());
    }
  }

  private static ResponseEntity<Download> answer(String name, Download content) {
    MediaType type = MediaTypeFactory.getMediaType(name).orElse(MediaType.APPLICATION_OCTET_STREAM);
    return type.equals(MediaType.APPLICATION_JSON)
        ? content.asJson()
        : content.asFile(String.valueOf(StringUtils.getFilename(name)), type);
  }
}
