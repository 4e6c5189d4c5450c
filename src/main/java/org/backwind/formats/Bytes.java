package org.backwind.formats;

import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/** Bytes that any number of threads may read at any position. */
@FunctionalInterface
interface Bytes {
  /** Fills what remains of {@code into}. */
  void read(long position, ByteBuffer into);

  static Bytes of(byte[] bytes) {
    return (position, into) -> into.put(bytes, Math.toIntExact(position), into.remaining());
  }

  /** Asks for the bytes when they are read, which puts off inflating them. */
  static Bytes deferred(Supplier<Bytes> source) {
    return (position, into) -> source.get().read(position, into);
  }

  default Bytes from(long offset) {
    return (position, into) -> read(offset + position, into);
  }

  default byte[] get(long position, int length) {
    byte[] bytes = new byte[length];
    read(position, ByteBuffer.wrap(bytes));
    return bytes;
  }

  /** The first {@code size} bytes, unbuffered. */
  default InputStream stream(long size) {
    return new InputStream() {
      private long position;

      @Override
      public int read() {
        return position < size ? Byte.toUnsignedInt(get(position++, 1)[0]) : -1;
      }

      @Override
      public int read(byte[] into, int offset, int length) {
        if (position == size && length > 0) {
          return -1;
        }
        int count = (int) Math.min(length, size - position);
        Bytes.this.read(position, ByteBuffer.wrap(into, offset, count));
        position += count;
        return count;
      }
    };
  }
}
