package org.backwind.formats;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.backwind.arrays.Elements;

/** Numbers of one binary type, end to end. */
record BinaryElements(Bytes bytes, NumberType type, ByteOrder order) implements Elements {
  /** Direct, so that the kernel writes straight into it, and small enough to stay in cache. */
  private static final ThreadLocal<ByteBuffer> BUFFER =
      ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(1 << 18));

  @Override
  public void read(long first, int count, double[] into, int at) {
    ByteBuffer buffer = BUFFER.get().order(order);
    int step = buffer.capacity() / type.bytes;
    for (int done = 0; done < count; done += step) {
      int length = Math.min(step, count - done);
      bytes.read((first + done) * type.bytes, buffer.clear().limit(length * type.bytes));
      type.decode(buffer.flip(), length, into, at + done);
    }
  }
}
