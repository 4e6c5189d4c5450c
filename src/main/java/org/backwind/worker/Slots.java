package org.backwind.worker;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.backwind.queue.Claim;
import org.backwind.queue.Memory;
import org.backwind.queue.Room;
import org.backwind.queue.Setback;
import org.backwind.queue.Task;
import org.backwind.queue.TaskQueue;

/**
 * Decides what this process takes next, within one budget of memory.
 *
 * <p>Tasks get seats in turn, and some seats are kept for those that look quick. But a sampler that
 * looks quick may run for hours, so when every seat is taken a quick task gets a trial: it runs at
 * once, and goes back to the queue if it has not ended within a few seconds.
 */
final class Slots {
  /** A task that has run this long is a long one, whatever was guessed. */
  private static final double QUICK_SECONDS = 5;

  private static final int MIN_QUICK_SEATS = 2;

  /** The lengths of a task's first, second and last trial. */
  private static final double[] TRIAL_SECONDS = {2, 8, 32};

  private static final int TRIALS_AT_ONCE = 2;

  /** A task this many times smaller than all those on trial does not wait for them. */
  private static final double MUCH_SMALLER = 10;

  /** Threads for such tasks, and for attempts that have been stopped and have yet to notice. */
  private static final int SPARE_THREADS = 12;

  /** A task this new gets its first trial even while the queue moves. */
  private static final Duration RECENT = Duration.ofSeconds(5);

  /**
   * A trial that fails is lost work. So other tasks get one only when nothing has been seated for
   * this many times its length, and a batch of middling jobs simply goes through in turn.
   */
  private static final double STANDSTILL = 4;

  /** The longest that a dead worker's task is left to workers with less to lose than this one. */
  private static final double RETRY_DELAY_SECONDS = 4;

  /** The seconds of running work at which that delay is half its longest. */
  private static final double MUCH_TO_LOSE = 60;

  private final List<Attempt> seated = new ArrayList<>();
  private final List<Attempt> onTrial = new ArrayList<>();
  private final TaskQueue queue;
  private final String worker;
  private final int longSeats;
  private final int seats;
  private final Memory memory;
  private final BiConsumer<Attempt, Setback> evict;

  /** {@code evict} hands an attempt's task back, and stops the attempt. */
  Slots(
      TaskQueue queue,
      String worker,
      int longSeats,
      Memory memory,
      BiConsumer<Attempt, Setback> evict) {
    this.queue = queue;
    this.worker = worker;
    this.longSeats = longSeats;
    this.memory = memory;
    this.evict = evict;
    seats = longSeats + Math.max(MIN_QUICK_SEATS, longSeats);
  }

  int threads() {
    return seats + TRIALS_AT_ONCE + SPARE_THREADS;
  }

  synchronized List<Attempt> running() {
    return Stream.concat(seated.stream(), onTrial.stream()).toList();
  }

  private synchronized List<Attempt> copy(List<Attempt> attempts) {
    return List.copyOf(attempts);
  }

  /** Only the polling thread calls this. */
  Optional<Attempt> claimNext() {
    List<Attempt> sitting = copy(seated);
    if (sitting.stream().anyMatch(attempt -> attempt.claim().runsAlone())) {
      return Optional.empty();
    }
    long slow = sitting.stream().filter(Slots::isLong).count();
    Room room = room(slow < longSeats);
    if (sitting.size() >= seats) {
      return claimForTrial(room, sitting).map(claim -> begin(claim, onTrial));
    }
    Optional<Claim> claim = queue.claimNext(worker, room);
    if (claim.isEmpty() && slow > 0) {
      // The next in turn may be waiting for a long task to end, and loses nothing by being passed.
      claim = queue.claimQuick(worker, room);
    }
    return claim.map(taken -> begin(taken, seated));
  }

  private Optional<Claim> claimForTrial(Room room, List<Attempt> sitting) {
    List<Attempt> trying = copy(onTrial);
    double smallest =
        trying.stream().mapToDouble(a -> a.claim().task().operations()).min().orElse(0);
    double operations =
        trying.size() < TRIALS_AT_ONCE ? Task.QUICK_OPERATIONS : smallest / MUCH_SMALLER;
    // Older tasks are tried one at a time, which leaves a place for a newcomer.
    double standstill =
        trying.isEmpty() ? sitting.stream().mapToDouble(Attempt::seconds).min().orElse(0) : 0;
    long trials = Arrays.stream(TRIAL_SECONDS).filter(s -> STANDSTILL * s <= standstill).count();
    return queue.claimForTrial(worker, room, operations, RECENT, (int) trials);
  }

  /**
   * Takes a dead worker's task for which no worker has been idle, and hands back all the others,
   * since it must run alone. Only the polling thread calls this.
   */
  Optional<Attempt> claimRetry() {
    List<Attempt> others = running();
    if (others.isEmpty() || others.stream().anyMatch(attempt -> attempt.claim().runsAlone())) {
      return Optional.empty();
    }
    double toLose = others.stream().mapToDouble(Attempt::seconds).sum();
    double delay = RETRY_DELAY_SECONDS * toLose / (toLose + MUCH_TO_LOSE);
    Optional<Claim> retry = queue.claimRetry(worker, room(true), delay);
    if (retry.isPresent()) {
      others.forEach(attempt -> evict.accept(attempt, Setback.INTERRUPTED));
    }
    return retry.map(claim -> begin(claim, seated));
  }

  /** Seats or evicts the attempts whose trial is over. */
  void endTrials() {
    for (Attempt attempt : copy(onTrial)) {
      if (attempt.seconds() > TRIAL_SECONDS[attempt.claim().trials()]
          && attempt.isComputing()
          && !seat(attempt)) {
        evict.accept(attempt, Setback.OUTLASTED_TRIAL);
      }
    }
  }

  private synchronized boolean seat(Attempt attempt) {
    return seated.size() < seats && onTrial.remove(attempt) && seated.add(attempt);
  }

  private synchronized Attempt begin(Claim claim, List<Attempt> place) {
    Attempt attempt = new Attempt(claim);
    place.add(attempt);
    return attempt;
  }

  /** Holds back an attempt that runs alone until those that it displaced have let go. */
  synchronized void awaitRoom(Attempt attempt) throws InterruptedException {
    while (attempt.claim().runsAlone() && running().size() > 1) {
      wait();
    }
  }

  synchronized void release(Attempt attempt) {
    seated.remove(attempt);
    onTrial.remove(attempt);
    notifyAll();
  }

  private Room room(boolean forLong) {
    List<Attempt> now = running();
    Memory free =
        now.stream().map(attempt -> attempt.claim().task().memory()).reduce(memory, Memory::minus);
    return new Room(forLong, free, memory, now.isEmpty());
  }

  private static boolean isLong(Attempt attempt) {
    return !attempt.claim().task().looksQuick() || attempt.seconds() >= QUICK_SECONDS;
  }
}
