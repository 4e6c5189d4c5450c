package org.backwind.worker;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.apache.commons.io.output.CountingOutputStream;
import org.backwind.database.Blobs;
import org.backwind.database.Transfer;
import org.backwind.formats.NpzWriter;
import org.backwind.inference.Engines;
import org.backwind.inference.Posterior;
import org.backwind.inference.summary.Summary;
import org.backwind.inversions.Artifacts;
import org.backwind.inversions.InversionTable;
import org.backwind.inversions.Status;
import org.backwind.inversions.StoredJobs;
import org.backwind.job.Fault;
import org.backwind.job.Job;
import org.backwind.linalg.Workspace;
import org.backwind.node.DataFolder;
import org.backwind.node.Resources;
import org.backwind.node.Scratch;
import org.backwind.node.Scratch.Content;
import org.backwind.queue.Claim;
import org.backwind.queue.Task;
import org.backwind.results.Products;
import org.backwind.results.ResultDocument;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.info.BuildProperties;
import org.springframework.stereotype.Component;

/** Does a task's work. Storing it is a step of its own, which can be repeated without the work. */
@Component
record Computations(
    StoredJobs jobs,
    Products products,
    InversionTable inversions,
    Artifacts artifacts,
    Blobs blobs,
    Endings endings,
    DataFolder folder,
    BuildProperties build) {

  /**
   * How a task ended.
   *
   * @param kind the engine, or "artifact"
   */
  record Outcome(String kind, Status status) {}

  /** The step that stores a finished computation. It gives nothing if the claim is lost. */
  interface Storing extends Callable<Optional<Outcome>> {}

  private record Summarised(Outcome outcome, @Nullable Fault why, ResultDocument document) {}

  Storing compute(Attempt attempt, Resources scope) throws IOException {
    return attempt.claim().task().isSolve()
        ? solve(attempt, scope)
        : produce(attempt.claim(), scope);
  }

  private Storing solve(Attempt attempt, Resources scope) throws IOException {
    Task task = attempt.claim().task();
    UUID id = task.inversion();
    Job job = jobs.read(task.owner(), id, scope);
    Posterior posterior = Engines.solve(job.model(), job.engine(), job.sampling(), attempt);
    Supplier<Summarised> summary = Workspace.lazy(() -> summarise(job, posterior, attempt));
    return () -> {
      try (Resources storing = new Resources()) {
        Transfer transfer = send(task, out -> NpzWriter.write(posterior.state(), out), storing);
        // The database takes the draws meanwhile.
        Summarised result = summary.get();
        Blobs.Pending state = transfer.finish();
        Runnable store =
            () -> {
              artifacts.put(id, Artifacts.STATE, state);
              byte[] json = result.document.withSolveSeconds(attempt.seconds());
              artifacts.put(id, Task.RESULT, Blobs.small(task.owner(), () -> json));
              inversions.end(id, result.outcome.status, result.why);
            };
        return endings.finish(attempt.claim(), store)
            ? Optional.of(result.outcome)
            : Optional.empty();
      }
    };
  }

  private Summarised summarise(Job job, Posterior posterior, Attempt attempt) {
    attempt.progress("summarising", 0, Double.NaN);
    Summary summary = Summary.of(posterior, job.sampling().seed(), job.truth(), job.marginalSds());
    ResultDocument document = new ResultDocument(summary, job, String.valueOf(build.getVersion()));
    attempt.progress(Attempt.STORING, 0, Double.NaN);
    boolean converged = summary.failures().isEmpty();
    return new Summarised(
        new Outcome(summary.engine(), converged ? Status.SUCCEEDED : Status.UNCONVERGED),
        converged ? null : new Fault("/sampling", String.join(" ", summary.failures())),
        document);
  }

  /** The database takes the start of the content while the rest is being written. */
  private Transfer send(Task task, Content content, Resources scope) throws IOException {
    Scratch file = scope.add(folder.newScratch());
    Transfer transfer = blobs.transfer(task.owner(), Files.createFile(file.path()), scope);
    file.write(
        out ->
            content.writeTo(
                new CountingOutputStream(out) {
                  @Override
                  protected void afterWrite(int bytes) throws IOException {
                    flush();
                    transfer.advance(getByteCount());
                  }
                }));
    transfer.complete();
    return transfer;
  }

  private Storing produce(Claim claim, Resources scope) throws IOException {
    Task task = claim.task();
    Scratch file = scope.add(folder.newScratch());
    file.write(
        products
            .find(inversions.get(task.owner(), task.inversion()), task.artifact(), scope)
            .content());
    return () -> {
      try (Resources storing = new Resources()) {
        Blobs.Pending content = blobs.transfer(task.owner(), file.path(), storing).finish();
        return endings.finish(
                claim, () -> artifacts.put(task.inversion(), task.artifact(), content))
            ? Optional.of(new Outcome("artifact", Status.SUCCEEDED))
            : Optional.empty();
      }
    };
  }
}
