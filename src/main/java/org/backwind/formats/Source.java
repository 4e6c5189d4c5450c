package org.backwind.formats;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.backwind.arrays.Lazy;

/** The file that a reader works on, with its limits and a place for what it has to unpack. */
final class Source implements AutoCloseable {
  static final int LARGEST_IN_HEAP = 4 << 20;

  /** Writes the unpacked form of one array. */
  @FunctionalInterface
  interface Unpacker {
    void writeTo(OutputStream out) throws IOException;
  }

  final String name;
  final FormatLimits limits;
  final FileBytes bytes;
  private final String sha256;
  private final Path scratch;
  private final Queue<FileBytes> unpacked = new ConcurrentLinkedQueue<>();

  Source(Path path, String name, String sha256, Path scratch, FormatLimits limits)
      throws IOException {

    this.name = name;
    this.sha256 = sha256;
    this.scratch = scratch;
    this.limits = limits;
    this.bytes = new FileBytes(path);
  }

  /** How messages name one of the file's arrays. */
  String describe(String variable) {
    return "'" + variable + "' in " + name;
  }

  String fingerprint(String variable) {
    return sha256 + "/" + variable;
  }

  /**
   * Bytes that are unpacked when first read: a few into the heap, many into the scratch folder,
   * where later readers of the same content find them.
   *
   * @param index which of the file's arrays this is
   */
  Bytes unpacked(int index, long size, Unpacker unpacker) {
    return Bytes.deferred(
        new Lazy<>(
            () -> {
              try {
                return size <= LARGEST_IN_HEAP
                    ? toHeap((int) size, unpacker)
                    : toScratch(scratch.resolve(sha256 + "." + index + ".raw"), size, unpacker);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            }));
  }

  private static Bytes toHeap(int size, Unpacker unpacker) throws IOException {
    var out = new ByteArrayOutputStream(size);
    unpacker.writeTo(out);
    return Bytes.of(out.toByteArray());
  }

  private Bytes toScratch(Path target, long size, Unpacker unpacker) throws IOException {
    if (!Files.exists(target) || Files.size(target) != size) {
      Path partial = Files.createTempFile(Files.createDirectories(scratch), sha256 + ".", ".part");
      try {
        try (var out = new BufferedOutputStream(Files.newOutputStream(partial), 1 << 18)) {
          unpacker.writeTo(out);
        }
        Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(partial);
      }
    }
    var file = new FileBytes(target);
    unpacked.add(file);
    return file;
  }

  @Override
  public void close() {
    bytes.close();
    unpacked.forEach(FileBytes::close);
  }
}
