package org.backwind.node;

import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/**
 * The settings under {@code backwind}. Their defaults are in application.yaml.
 *
 * @param workers how many long jobs this process runs at once
 * @param memory what its running jobs may use together
 * @param retention how long an ended job is kept, or null for ever
 */
@ConfigurationProperties("backwind")
public record Settings(
    File dataDir,
    int workers,
    Duration heartbeat,
    DataSize cacheSize,
    @Nullable DataSize memory,
    @Nullable Duration retention,
    Limits limits) {

  /**
   * What callers may ask for. The queue's length and the storage are for each owner.
   *
   * @param freeDisk the space below which nothing new is accepted
   * @param requestTime for answering a query, or checking a job
   */
  public record Limits(
      DataSize uploadSize,
      DataSize inflatedSize,
      DataSize jsonSize,
      int jsonDepth,
      int elements,
      DataSize arraySize,
      int queueLength,
      DataSize storage,
      DataSize freeDisk,
      Duration requestTime) {}

  public Settings {
    if (workers < 0) {
      throw new IllegalArgumentException("BACKWIND_WORKERS is " + workers + "; use 0 or more");
    }
    if (retention != null && retention.compareTo(Duration.ofSeconds(1)) < 0) {
      throw new IllegalArgumentException(
          "BACKWIND_RETENTION is under a second; give it a unit, as in 90d");
    }
  }

  /** Matrices lie outside the heap, so by default jobs may use more than the heap holds. */
  public long memoryBytes() {
    if (memory != null) {
      return memory.toBytes();
    }
    long physical =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return Math.min(physical / 2, 2 * Runtime.getRuntime().maxMemory());
  }
}
