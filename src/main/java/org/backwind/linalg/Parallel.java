package org.backwind.linalg;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The one pool of threads that all computations share. BLAS itself runs single-threaded, since two
 * callers with threads of their own would spin against each other.
 */
public final class Parallel {
  private static final int THREADS = Runtime.getRuntime().availableProcessors();
  private static final Executor POOL = Executors.newFixedThreadPool(THREADS, Parallel::daemon);
  private static final ThreadLocal<@Nullable Batch> RUNNING = new ThreadLocal<>();

  private Parallel() {}

  /** A task over the indices {@code [from, to)}. */
  @FunctionalInterface
  public interface RangeTask {
    void run(int from, int to);
  }

  /** The most tasks of one call that run at once. No result may depend on it. */
  public static int threads() {
    return THREADS;
  }

  /**
   * Starts the tasks in order, on the calling thread and the pool, and returns or throws only once
   * none is running. Tasks may call it too.
   *
   * @throws CancellationException if the calling thread is interrupted, which it stays
   */
  public static void forEach(int count, IntConsumer task) {
    checkCancelled();
    Batch parent = RUNNING.get();
    if (count == 1) {
      task.accept(0);
    } else if (count > 1) {
      new Batch(count, task, parent, parent != null && parent.alone).complete();
    }
  }

  /** Covers {@code [0, length)} with ranges of {@code size}. */
  public static void forRanges(int length, int size, RangeTask task) {
    forEach(
        Tiled.pieces(length, size),
        i -> task.run(i * size, (int) Math.min(length, (i + 1L) * size)));
  }

  /** Does work on the calling thread alone, whatever tasks it starts. */
  public static void alone(Runnable work) {
    new Batch(1, i -> work.run(), RUNNING.get(), true).complete();
  }

  /** Throws if the computation that this thread works for has been cancelled or has failed. */
  public static void checkCancelled() {
    Batch batch = RUNNING.get();
    if (Thread.currentThread().isInterrupted() || (batch != null && batch.stopped())) {
      throw new CancellationException();
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "compute");
    thread.setDaemon(true);
    return thread;
  }

  private static final class Batch {
    private final Thread caller = Thread.currentThread();
    private final @Nullable Workspace workspace = Workspace.current();
    private final AtomicInteger next = new AtomicInteger();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final int count;
    private final IntConsumer task;
    private final @Nullable Batch parent;
    private final boolean alone;
    private final CountDownLatch unfinished;

    Batch(int count, IntConsumer task, @Nullable Batch parent, boolean alone) {
      this.count = count;
      this.task = task;
      this.parent = parent;
      this.alone = alone;
      unfinished = new CountDownLatch(count);
    }

    void complete() {
      for (int helper = 1; !alone && helper < Math.min(count, THREADS); helper++) {
        POOL.execute(this::help);
      }
      while (next.get() < count) {
        runNext();
      }
      await();
      Throwable thrown = failure.get();
      if (thrown instanceof Error error) {
        throw error;
      } else if (thrown != null) {
        throw (RuntimeException) thrown;
      }
    }

    boolean stopped() {
      return failure.get() != null
          || caller.isInterrupted()
          || (parent != null && parent.stopped());
    }

    /** Going to the back of the queue after each task shares the pool fairly between callers. */
    private void help() {
      runNext();
      if (next.get() < count) {
        POOL.execute(this::help);
      }
    }

    private void runNext() {
      int index = next.getAndIncrement();
      if (index >= count) {
        return;
      }
      Batch batchBefore = RUNNING.get();
      Workspace workspaceBefore = Workspace.enter(workspace);
      RUNNING.set(this);
      try {
        checkCancelled();
        task.accept(index);
      } catch (RuntimeException | Error thrown) {
        failure.compareAndSet(null, thrown);
      } finally {
        RUNNING.set(batchBefore);
        Workspace.enter(workspaceBefore);
        unfinished.countDown();
      }
    }

    /** Waits through interrupts, since the caller may free the matrices that the tasks use. */
    private void await() {
      boolean interrupted = false;
      while (unfinished.getCount() > 0) {
        try {
          unfinished.await();
        } catch (InterruptedException e) {
          interrupted = true;
          failure.compareAndSet(null, new CancellationException());
        }
      }
      if (interrupted) {
        caller.interrupt();
      }
    }
  }
}
