package org.backwind.queue;

import org.backwind.node.Settings;

/**
 * Bytes that a task needs, or that a worker has for tasks. Either kind can run out first.
 *
 * @param heap the part of the total that lies in the Java heap
 */
public record Memory(long total, long heap) {

  /** What this process has for its tasks. A quarter of the heap is left to everything else. */
  public static Memory available(Settings settings) {
    return new Memory(settings.memoryBytes(), Runtime.getRuntime().maxMemory() / 4 * 3);
  }

  public static Memory inHeap(long bytes) {
    return new Memory(bytes, bytes);
  }

  /** Saturates, since an absurd job's estimate may be the largest long already. */
  public Memory plus(Memory more) {
    return new Memory((long) ((double) total + more.total), (long) ((double) heap + more.heap));
  }

  public Memory minus(Memory used) {
    return new Memory(total - used.total, heap - used.heap);
  }
}
