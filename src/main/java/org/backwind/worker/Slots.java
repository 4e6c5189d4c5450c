package org.backwind.worker;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.backwind.queue.Claim;
import org.backwind.queue.Memory;
import org.backwind.queue.Room;
import org.backwind.queue.TaskQueue;

/**
 * Decides what this process takes next. Long and quick tasks have slots of their own, so that a
 * short job never waits behind a long one, and all of them share one budget of memory.
 */
final class Slots {
  /** A task that has run this long is a long one, whatever was guessed. */
  private static final double QUICK_SECONDS = 5;

  private static final int MIN_QUICK_SLOTS = 2;

  /** Threads for tasks that were taken as quick and turned out long. */
  private static final int SPARE_THREADS = 8;

  private final List<Attempt> running = new CopyOnWriteArrayList<>();
  private final TaskQueue queue;
  private final String worker;
  private final int longSlots;
  private final int quickSlots;
  private final Memory memory;

  Slots(TaskQueue queue, String worker, int longSlots, Memory memory) {
    this.queue = queue;
    this.worker = worker;
    this.longSlots = longSlots;
    this.memory = memory;
    quickSlots = Math.max(MIN_QUICK_SLOTS, longSlots);
  }

  int threads() {
    return longSlots + quickSlots + SPARE_THREADS;
  }

  List<Attempt> running() {
    return running;
  }

  /** Only the polling thread calls this. */
  Optional<Attempt> claimNext() {
    List<Attempt> now = List.copyOf(running);
    long quick = now.stream().filter(Slots::isQuick).count();
    long slow = now.size() - quick;
    Memory free =
        now.stream().map(attempt -> attempt.claim().task().memory()).reduce(memory, Memory::minus);
    Room room = new Room(slow < longSlots, quick < quickSlots, free, memory, now.isEmpty());
    if (now.stream().anyMatch(attempt -> attempt.claim().runsAlone())
        || !(room.forLong() || room.forQuick())) {
      return Optional.empty();
    }
    Optional<Claim> claim = queue.claimNext(worker, room);
    if (claim.isEmpty() && slow > 0 && room.forQuick()) {
      // The next in turn may be waiting for a long task to end, and loses nothing by being passed.
      claim = queue.claimQuick(worker, room);
    }
    Optional<Attempt> attempt = claim.map(Attempt::new);
    attempt.ifPresent(running::add);
    return attempt;
  }

  void release(Attempt attempt) {
    running.remove(attempt);
  }

  private static boolean isQuick(Attempt attempt) {
    return attempt.claim().task().quick() && attempt.seconds() < QUICK_SECONDS;
  }
}
