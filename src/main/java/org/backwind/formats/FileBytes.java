package org.backwind.formats;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;

/**
 * A file read by position. It is not mapped, since mapped pages count as resident memory. An
 * interrupt closes a channel for all its readers, so those that were not interrupted reopen it.
 */
final class FileBytes implements Bytes, AutoCloseable {
  private final Path path;
  private final long size;
  private volatile FileChannel channel;
  private boolean closed;

  FileBytes(Path path) throws IOException {
    this.path = path;
    this.size = Files.size(path);
    this.channel = FileChannel.open(path);
  }

  long size() {
    return size;
  }

  @Override
  public void read(long position, ByteBuffer into) {
    long base = position - into.position();
    try {
      while (into.hasRemaining()) {
        if (Thread.currentThread().isInterrupted()) {
          throw new CancellationException();
        }
        FileChannel current = channel;
        try {
          if (current.read(into, base + into.position()) < 0) {
            throw new FormatException("The file ends early, after " + size + " bytes.");
          }
        } catch (ClosedChannelException e) {
          reopen(current);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized void reopen(FileChannel broken) throws IOException {
    if (closed) {
      throw new IllegalStateException("An array was read after its file was closed.");
    }
    if (channel.equals(broken)) {
      channel = FileChannel.open(path);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
