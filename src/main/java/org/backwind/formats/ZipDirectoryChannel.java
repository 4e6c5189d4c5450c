package org.backwind.formats;

import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/** Lets a zip's directory be read only while the entries that it yields will fit in the heap. */
final class ZipDirectoryChannel implements SeekableByteChannel {
  /** An entry of about 60 bytes becomes objects of about a kilobyte. */
  private static final double HEAP_PER_BYTE = 16;

  /** The search for the directory's end reads up to 64 KB, four bytes at each position. */
  private static final long SEARCH_BYTES = 1 << 19;

  private final Source source;
  private long position;
  private long consumed;

  ZipDirectoryChannel(Source source) {
    this.source = source;
  }

  @Override
  public int read(ByteBuffer into) {
    if (position >= size()) {
      return -1;
    }
    int count = (int) Math.min(into.remaining(), size() - position);
    consumed += count;
    source.limits.checkHeap(
        "The list of members of " + source.name, HEAP_PER_BYTE * (consumed - SEARCH_BYTES));
    into.put(source.bytes.get(position, count));
    position += count;
    return count;
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public SeekableByteChannel position(long newPosition) {
    if (newPosition < 0) {
      throw new IllegalArgumentException("negative position");
    }
    position = newPosition;
    return this;
  }

  @Override
  public long size() {
    return source.bytes.size();
  }

  @Override
  public int write(ByteBuffer from) {
    throw new NonWritableChannelException();
  }

  @Override
  public SeekableByteChannel truncate(long size) {
    throw new NonWritableChannelException();
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public void close() {}
}
