package org.backwind.files;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.backwind.database.Blobs;
import org.backwind.node.DataFolder;
import org.backwind.node.Settings;
import org.backwind.node.Sizes;
import org.backwind.web.Problem;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Keeps each owner within their storage, and the disk from filling. */
@Component
public final class StorageLimits {
  /** The received file, the table and the write-ahead log, and one to spare. */
  private static final int COPIES_ON_DISK = 4;

  private final Settings.Limits limits;
  private final DataFolder folder;

  /** Summing an owner's blobs costs far more than a small job, so it is rare far from the limit. */
  private final LoadingCache<String, AtomicLong> used;

  StorageLimits(Settings settings, DataFolder folder, Blobs blobs) {
    this.folder = folder;
    limits = settings.limits();
    used =
        Caffeine.newBuilder()
            .expireAfter(
                Expiry.creating(
                    (String owner, AtomicLong bytes) ->
                        Duration.ofSeconds(bytes.get() < limits.storage().toBytes() / 2 ? 60 : 2)))
            .build(owner -> new AtomicLong(blobs.bytesOf(owner)));
  }

  /** Counts bytes that are about to be stored, or refuses them. */
  public void charge(String owner, long bytes) {
    checkDisk(bytes);
    long limit = limits.storage().toBytes();
    long total = used.get(owner).addAndGet(bytes);
    if (total > limit) {
      // The count does not know what has been deleted since it was made.
      used.invalidate(owner);
      total = used.get(owner).addAndGet(bytes);
    }
    if (total > limit) {
      used.invalidate(owner);
      throw new Problem(
          HttpStatus.CONTENT_TOO_LARGE,
          "You store %s, and %s more would pass your limit of %s. Delete some jobs or files."
              .formatted(Sizes.text(total - bytes), Sizes.text(bytes), Sizes.text(limit)));
    }
  }

  /** What may go to the database before it is charged, while a copy lies on the same disk. */
  long room(String owner) {
    return Math.min(
        limits.storage().toBytes() - used.get(owner).get(), spareDisk() / COPIES_ON_DISK);
  }

  /** Postgres stops altogether on a full disk, and then nothing can even be deleted. */
  void checkDisk(long bytes) {
    if (bytes > spareDisk()) {
      throw new Problem(HttpStatus.INSUFFICIENT_STORAGE, "The server's disk is too full for this.");
    }
  }

  private long spareDisk() {
    return folder.scratch().toFile().getUsableSpace() - limits.freeDisk().toBytes();
  }
}
