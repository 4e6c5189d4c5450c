package org.backwind.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.backwind.database.Transfer;
import org.jspecify.annotations.Nullable;

/**
 * A file that has arrived on this process's disk, and that nothing has read yet.
 *
 * @param transfer its way into the database, if it was set on it while it arrived
 */
public record Received(String name, Path path, String sha256, @Nullable Transfer transfer) {
  public static Received of(String name, Path path) throws IOException {
    return new Received(name, path, Sha256.of(out -> Files.copy(path, out)), null);
  }
}
