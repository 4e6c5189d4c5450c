package org.backwind.results;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.backwind.arrays.DataArray;
import org.backwind.database.Notifications;
import org.backwind.database.Notifications.Event;
import org.backwind.formats.ArrayFile;
import org.backwind.formats.FormatLimits;
import org.backwind.inference.Engines;
import org.backwind.inversions.Artifacts;
import org.backwind.inversions.Inversion;
import org.backwind.inversions.InversionTable;
import org.backwind.inversions.StoredJobs;
import org.backwind.job.Job;
import org.backwind.linalg.Workspace;
import org.backwind.node.DataFolder;
import org.backwind.node.Resources;
import org.backwind.node.Scratch;
import org.backwind.node.Settings;
import org.backwind.node.SharedCache;
import org.backwind.web.Download;
import org.backwind.web.MemoryPool;
import org.backwind.web.Problem;
import org.backwind.web.RequestMemory;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Restores the posteriors of finished jobs, and keeps those that were used lately. */
@Component
public final class Solutions implements AutoCloseable {
  private static final int MAX_KEPT = 32;

  /** The weight of half the residents' memory, or of a quarter of the heap. */
  private static final long WHOLE_CACHE = 1_000_000;

  /** The service wrote the state itself, so the limits on uploads do not apply. */
  private static final FormatLimits NO_LIMITS = new FormatLimits(Long.MAX_VALUE, Long.MAX_VALUE);

  private record Kept(Solution solution, long weight) {}

  private final InversionTable inversions;
  private final Artifacts artifacts;
  private final StoredJobs jobs;
  private final DataFolder folder;
  private final RequestMemory memory;

  /** What the open solutions may hold together, most of it outside the heap. */
  private final MemoryPool residents;

  private final SharedCache<UUID, Kept> cache;

  Solutions(
      InversionTable inversions,
      Artifacts artifacts,
      StoredJobs jobs,
      DataFolder folder,
      RequestMemory memory,
      Settings settings,
      Notifications notifications) {
    this.inversions = inversions;
    this.artifacts = artifacts;
    this.jobs = jobs;
    this.folder = folder;
    this.memory = memory;
    residents = new MemoryPool(settings.memoryBytes());
    cache = new SharedCache<>(WHOLE_CACHE, MAX_KEPT, Kept::weight);
    notifications.subscribe(
        (event, id) -> {
          if (event == Event.WITHDRAWN) {
            cache.evict(id::equals);
          }
        });
  }

  /** The owner's inversion, provided that it has a result. */
  public Inversion finished(String owner, UUID id) {
    Inversion inversion = inversions.get(owner, id);
    if (!inversion.status().hasResult()) {
      String why = inversion.error() == null ? "" : " " + inversion.error().detail();
      throw new Problem(
          HttpStatus.CONFLICT,
          "Inversion %s has no result: its status is %s.%s".formatted(id, inversion.status(), why));
    }
    return inversion;
  }

  /** The solution can be read until {@code scope} closes. */
  public Solution open(Inversion inversion, Resources scope) throws IOException {
    return cache.get(inversion.id(), scope, owned -> restore(inversion, owned)).solution();
  }

  private Kept restore(Inversion inversion, Resources owned) throws IOException {
    Download stored = artifacts.get(inversion.id(), Artifacts.STATE);
    Path home = Files.createDirectory(owned.add(folder.newScratch()).path());
    Path content = home.resolve(Artifacts.STATE);
    new Scratch(content).write(stored.content());
    ArrayFile file =
        owned.add(
            ArrayFile.open(content, Artifacts.STATE, inversion.id().toString(), home, NO_LIMITS));
    Map<String, DataArray> state = new LinkedHashMap<>();
    file.names().forEach(name -> state.put(name, file.array(name)));
    // The posterior's matrices outlive this request, so they get a workspace of their own.
    Workspace workspace = Workspace.open();
    try (Resources restoring = new Resources()) {
      memory.reserve("This result", Math.min(stored.size(), memory.capacity() / 2), restoring);

      Job job = jobs.read(inversion.owner(), inversion.id(), owned);
      // Draws are all that a sampled posterior holds; an exact one factors again when asked.
      boolean exact = Engines.exact(job.model(), job.engine(), job.sampling());
      long bytes = exact ? inversion.memoryBytes() : stored.size();
      cache.evict(idle -> !residents.hasRoomFor(bytes));
      residents.reserve("This result", bytes, owned);
      double share =
          Math.max(2.0 * bytes / residents.capacity(), 2.0 * stored.size() / memory.capacity());
      return new Kept(
          new Solution(job, Engines.restore(job.model(), state)), (long) (share * WHOLE_CACHE));
    } finally {
      owned.add(workspace.detach());
    }
  }

  @Override
  public void close() {
    cache.close();
  }
}
