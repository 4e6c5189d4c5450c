package org.backwind.linalg;

import com.sun.jna.Function;
import com.sun.jna.Platform;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.memory.enums.MemoryKind;

/**
 * Keeps some large blocks that were freed lately, for the next matrices of about their size. The
 * system would take them back, and the first write to fresh memory costs a page fault for each 4
 * kB: ten times what clearing it does.
 */
final class Spares {
  private static final long LEAST_BYTES = 1 << 17;
  private static final long MOST_BYTES = Math.min(1 << 28, Runtime.getRuntime().maxMemory() / 16);

  private static final long HUGE_PAGE = 1 << 21;
  private static final int MADV_HUGEPAGE = 14;

  record Block(Pointer start, long bytes) {
    private void release() {
      Linalg.memory().release(start, MemoryKind.HOST);
    }
  }

  /** The latest first. */
  private static final Deque<Block> KEPT = new ArrayDeque<>();

  private static long keptBytes;

  private Spares() {}

  /** At least so many bytes, not cleared. */
  static Block take(long bytes) {
    if (bytes >= LEAST_BYTES) {
      synchronized (KEPT) {
        for (Iterator<Block> blocks = KEPT.iterator(); blocks.hasNext(); ) {
          Block block = blocks.next();
          if (block.bytes >= bytes && block.bytes <= bytes + bytes / 4) {
            blocks.remove();
            keptBytes -= block.bytes;
            return block;
          }
        }
      }
    }
    return allocate(bytes);
  }

  /** Memory that is not zeroed, which ND4J's buffers would be, on one thread. */
  private static Block allocate(long bytes) {
    Pointer memory = Linalg.memory().allocate(bytes, MemoryKind.HOST, false);
    if (bytes >= 2 * HUGE_PAGE && Platform.isLinux()) {
      // As NumPy does. A huge page takes one fault in place of 512, and a refusal does no harm.
      long first = (memory.address() + HUGE_PAGE - 1) & -HUGE_PAGE;
      Object[] arguments = {first, (memory.address() + bytes - first) & -HUGE_PAGE, MADV_HUGEPAGE};
      Function.getFunction(Platform.C_LIBRARY_NAME, "madvise").invokeInt(arguments);
    }
    return new Block(memory, bytes);
  }

  static void give(Block block) {
    if (block.bytes < LEAST_BYTES || block.bytes > MOST_BYTES / 2) {
      block.release();
      return;
    }
    synchronized (KEPT) {
      KEPT.addFirst(block);
      keptBytes += block.bytes;
      while (keptBytes > MOST_BYTES) {
        Block oldest = KEPT.removeLast();
        keptBytes -= oldest.bytes;
        oldest.release();
      }
    }
  }
}
