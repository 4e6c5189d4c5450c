package org.backwind.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that has arrived on this process's disk, and that nothing has read yet. */
public record Received(String name, Path path, String sha256) {
  public static Received of(String name, Path path) throws IOException {
    return new Received(name, path, Sha256.of(out -> Files.copy(path, out)));
  }
}
