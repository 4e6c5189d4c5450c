package org.backwind.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import org.backwind.formats.ArrayFile;
import org.backwind.formats.FormatLimits;
import org.backwind.node.DataFolder;
import org.backwind.node.Resources;
import org.backwind.node.Settings;
import org.backwind.node.SharedCache;
import org.springframework.stereotype.Component;

/**
 * The files that this process has on its disk, parsed. Reading gigabytes back from the database
 * costs as much as solving with them. Owners share no entry, so timing tells them nothing.
 */
@Component
final class OpenFiles implements AutoCloseable {
  private static final int MAX_OPEN = 512;

  record Key(String owner, String sha256, String name) {}

  /** The folder holds the content and whatever was unpacked from it. */
  record Entry(Path content, ArrayFile arrays) {}

  /** Puts a file's content at a path. */
  @FunctionalInterface
  interface Fetch {
    void to(Path content) throws IOException;
  }

  private final DataFolder folder;
  private final FormatLimits limits;
  private final SharedCache<Key, Entry> cache;

  OpenFiles(Settings settings, DataFolder folder) {
    this.folder = folder;
    limits = FormatLimits.of(settings.limits().inflatedSize().toBytes());
    long disk = settings.cacheSize().toBytes();
    // One scale for both bounds: an eighth of the heap weighs as much as the whole disk cache.
    double heapWeight = 8.0 * disk / Runtime.getRuntime().maxMemory();
    cache =
        new SharedCache<>(
            disk,
            MAX_OPEN,
            entry -> Math.max(diskBytes(entry), (long) (heapWeight * entry.arrays.heapBytes())));
  }

  Entry get(Key key, Resources user, Fetch fetch) throws IOException {
    return cache.get(
        key,
        user,
        owned -> {
          Path home = Files.createDirectory(owned.add(folder.newScratch()).path());
          Path content = home.resolve("content");
          fetch.to(content);
          return new Entry(
              content, owned.add(ArrayFile.open(content, key.name, key.sha256, home, limits)));
        });
  }

  void evict(Key key) {
    cache.evict(key::equals);
  }

  @Override
  public void close() {
    cache.close();
  }

  private static long diskBytes(Entry entry) {
    var files = Objects.requireNonNull(entry.content.getParent()).toFile().listFiles();
    return files == null ? 0 : Arrays.stream(files).mapToLong(java.io.File::length).sum();
  }
}
