package org.backwind.linalg;

import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * Zeroed memory from ND4J, shared by a matrix and its views, that refuses access once it is freed.
 */
final class Memory {
  /** A NIO buffer spans at most 2 GB, so the elements are reached through pages of 2²⁷. */
  private static final int PAGE_BITS = 27;

  private static final int PAGE = 1 << PAGE_BITS;

  private static final int ZEROED_PER_TASK = 1 << 22;
  private static final Cleaner CLEANER = Cleaner.create();

  private final Cleaner.Cleanable release;
  private final Pointer start;
  private final DoubleBuffer[] doubles;

  private @Nullable Workspace owner = Workspace.current();
  private boolean freed;

  Memory(long length) {
    long held = Math.max(length, 1);
    int width = Double.BYTES;
    Spares.Block block = Spares.take(held * width);
    start = new Span(block.start().address(), held * width);
    release = CLEANER.register(this, () -> Spares.give(block));
    int pages = (int) ((held - 1) >> PAGE_BITS) + 1;
    doubles = new DoubleBuffer[pages];

    for (int page = 0; page < pages; page++) {
      long from = (long) page * PAGE * width;
      long to = Math.min(held * width, from + (long) PAGE * width);
      ByteBuffer bytes = new Span(start.address() + from, to - from).asByteBuffer();
      doubles[page] = bytes.order(ByteOrder.nativeOrder()).asDoubleBuffer();
    }
    if (owner != null) {
      owner.add(this);
    }
    zero(start.address(), held * width);
  }

  /** On all cores, since the first write to fresh memory costs a page fault for each 4 kB. */
  private static void zero(long address, long bytes) {
    if (bytes <= ZEROED_PER_TASK) {
      Pointer.memset(new Span(address, bytes), 0, bytes);
      return;
    }
    Parallel.forEach(
        (int) ((bytes - 1) / ZEROED_PER_TASK) + 1,
        task -> {
          long from = (long) task * ZEROED_PER_TASK;
          zero(address + from, Math.min(ZEROED_PER_TASK, bytes - from));
        });
  }

  /** JavaCPP's own views keep the first address, and so cannot reach past 2 GB. */
  private static final class Span extends BytePointer {
    Span(long first, long bytes) {
      address = first;
      capacity = bytes;
      limit = bytes;
    }
  }

  Pointer start() {
    return start;
  }

  void check() {
    if (freed) {
      throw new IllegalStateException("the matrix has been freed");
    }
  }

  synchronized void move(Workspace from, @Nullable Workspace to) {
    if (owner == from) {
      from.remove(this);
      owner = to;
      if (to != null) {
        to.add(this);
      }
    }
  }

  synchronized void free() {
    if (!freed) {
      freed = true;
      release.clean();
      if (owner != null) {
        owner.remove(this);
      }
    }
  }

  /** The page that holds an element, at the position {@link #within}. */
  DoubleBuffer doubles(long index) {
    check();
    return doubles[(int) (index >> PAGE_BITS)];
  }

  static int within(long index) {
    return (int) index & (PAGE - 1);
  }

  /** How many of {@code count} elements from {@code index} lie on its page. */
  static int run(long index, int count) {
    return Math.min(count, PAGE - within(index));
  }
}
