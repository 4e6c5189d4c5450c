package org.backwind.worker;

import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.backwind.database.Blobs;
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
import org.backwind.node.DataFolder;
import org.backwind.node.Resources;
import org.backwind.node.Scratch;
import org.backwind.queue.Claim;
import org.backwind.queue.Task;
import org.backwind.results.Products;
import org.backwind.results.ResultDocument;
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
   * A finished computation.
   *
   * @param kind the engine, or "artifact"
   * @param store returns false if the claim is lost
   */
  record Outcome(String kind, Status status, Callable<Boolean> store) {}

  Outcome compute(Attempt attempt, Resources scope) throws IOException {
    return attempt.claim().task().isSolve()
        ? solve(attempt, scope)
        : produce(attempt.claim(), scope);
  }

  private Outcome solve(Attempt attempt, Resources scope) throws IOException {
    Task task = attempt.claim().task();
    UUID id = task.inversion();
    Job job = jobs.read(task.owner(), id, scope);
    Posterior posterior = Engines.solve(job.model(), job.engine(), job.sampling(), attempt);
    attempt.progress("summarising", 0, Double.NaN);
    Summary summary = Summary.of(posterior, job.sampling().seed(), job.truth(), job.marginalSds());
    ResultDocument result = new ResultDocument(summary, job, String.valueOf(build.getVersion()));
    Status status = summary.failures().isEmpty() ? Status.SUCCEEDED : Status.UNCONVERGED;
    Fault why =
        summary.failures().isEmpty()
            ? null
            : new Fault("/sampling", String.join(" ", summary.failures()));
    attempt.progress("storing", 0, Double.NaN);
    return new Outcome(
        summary.engine(),
        status,
        () -> {
          try (Resources storing = new Resources()) {
            Scratch file = storing.add(folder.newScratch());
            file.write(out -> NpzWriter.write(posterior.state(), out));
            Blobs.Pending state = blobs.begin(task.owner(), file.path(), storing);
            return endings.finish(
                attempt.claim(),
                () -> {
                  artifacts.put(id, Artifacts.STATE, state);
                  byte[] json = result.withSolveSeconds(attempt.seconds());
                  artifacts.put(id, Task.RESULT, blobs.small(task.owner(), json));
                  inversions.end(id, status, why);
                });
          }
        });
  }

  private Outcome produce(Claim claim, Resources scope) throws IOException {
    Task task = claim.task();
    Scratch file = scope.add(folder.newScratch());
    file.write(
        products
            .find(inversions.get(task.owner(), task.inversion()), task.artifact(), scope)
            .content());
    return new Outcome(
        "artifact",
        Status.SUCCEEDED,
        () -> {
          try (Resources storing = new Resources()) {
            Blobs.Pending content = blobs.begin(task.owner(), file.path(), storing);
            return endings.finish(
                claim, () -> artifacts.put(task.inversion(), task.artifact(), content));
          }
        });
  }
}
