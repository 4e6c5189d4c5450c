package org.backwind.node;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;

/** A temporary file or folder, which closing removes. */
public record Scratch(Path path) implements AutoCloseable {
  /** Something that can be written to a stream, which it leaves open. */
  @FunctionalInterface
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  /**
   * Fills a file that is empty or absent. It is not truncated, since ext4 would then write it to
   * the disk as it closes.
   */
  public void write(Content content) throws IOException {
    try (OutputStream out =
        new BufferedOutputStream(Files.newOutputStream(path, CREATE, APPEND), 1 << 16)) {
      content.writeTo(out);
    }
  }

  @Override
  public void close() {
    try {
      FileSystemUtils.deleteRecursively(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
