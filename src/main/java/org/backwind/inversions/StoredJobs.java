package org.backwind.inversions;

import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.backwind.files.FileStore;
import org.backwind.job.Job;
import org.backwind.job.JobReader;
import org.backwind.node.DataFolder;
import org.backwind.node.Resources;
import org.springframework.stereotype.Component;

/** Reads accepted jobs back from the database. */
@Component
public final class StoredJobs {
  private final Artifacts artifacts;

  /** A resolved job names stored files only. */
  private final OwnerArrays.Stores stores;

  StoredJobs(Artifacts artifacts, FileStore files, DataFolder folder) {
    this.artifacts = artifacts;
    stores = new OwnerArrays.Stores(files, folder, null);
  }

  /** The job's arrays can be read until {@code scope} closes. */
  public Job read(String owner, UUID inversion, Resources scope) throws IOException {
    return JobReader.read(
        artifacts.json(inversion, Artifacts.JOB), new OwnerArrays(stores, owner, List.of(), scope));
  }
}
