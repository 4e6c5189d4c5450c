package org.backwind.linalg;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.bytedeco.javacpp.Pointer;

/**
 * Keeps some large blocks that were freed lately, for the next matrices of about their size. The
 * system would take them back, and the first write to fresh memory costs a page fault for each 4
 * kB: ten times what clearing it does.
 */
final class Spares {
  private static final long LEAST_BYTES = 1 << 17;
  private static final long MOST_BYTES = Math.min(1 << 28, Runtime.getRuntime().maxMemory() / 16);

  record Block(Pointer start, long bytes) {}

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
    return new Block(Linalg.allocate(bytes), bytes);
  }

  static void give(Block block) {
    if (block.bytes < LEAST_BYTES || block.bytes > MOST_BYTES / 2) {
      Linalg.release(block.start);
      return;
    }
    synchronized (KEPT) {
      KEPT.addFirst(block);
      keptBytes += block.bytes;
      while (keptBytes > MOST_BYTES) {
        Block oldest = KEPT.removeLast();
        keptBytes -= oldest.bytes;
        Linalg.release(oldest.start);
      }
    }
  }
}
