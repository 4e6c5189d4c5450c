package org.backwind.linalg;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Frees, when it is closed, every matrix made under it by its thread and by that thread's {@link
 * Parallel} tasks. Workspaces nest. A matrix made under none is left to the garbage collector,
 * which feels no pressure from memory off the heap.
 */
public final class Workspace implements AutoCloseable {
  private static final ThreadLocal<@Nullable Workspace> CURRENT = new ThreadLocal<>();

  private final @Nullable Workspace outer = current();
  private final Set<Memory> held = ConcurrentHashMap.newKeySet();

  private Workspace() {}

  public static Workspace open() {
    Workspace workspace = new Workspace();
    CURRENT.set(workspace);
    return workspace;
  }

  /** Does work whose result holds no matrices, and frees all that it made. */
  public static <T extends @Nullable Object> T scoped(Supplier<T> work) {
    Workspace workspace = open();
    try (workspace) {
      return work.get();
    }
  }

  /** Does work, and frees all the matrices that it made but the one that it returns. */
  public static Matrix keeping(Supplier<Matrix> work) {
    try (Workspace workspace = open()) {
      Matrix result = work.get();
      result.memory.move(workspace, workspace.outer);
      return result;
    }
  }

  /** Does work, and frees all the matrices that it made. */
  public static void run(Runnable work) {
    Workspace workspace = open();
    try (workspace) {
      work.run();
    }
  }

  /** A value that is made on first use, and belongs to the workspace that is open now. */
  public static <T> Supplier<T> lazy(Supplier<T> maker) {
    Workspace owner = current();
    return new Supplier<>() {
      private @Nullable T value;

      @Override
      public synchronized T get() {
        if (value == null) {
          Workspace before = enter(owner);
          try {
            value = maker.get();
          } finally {
            enter(before);
          }
        }
        return value;
      }
    };
  }

  /** Leaves this workspace but keeps its matrices, until any thread closes what is returned. */
  public AutoCloseable detach() {
    CURRENT.set(outer);
    return this::free;
  }

  @Override
  public void close() {
    CURRENT.set(outer);
    free();
  }

  private void free() {
    List.copyOf(held).forEach(Memory::free);
  }

  static @Nullable Workspace current() {
    return CURRENT.get();
  }

  /** Makes a workspace this thread's current one, and returns the one before. */
  static @Nullable Workspace enter(@Nullable Workspace workspace) {
    Workspace before = current();
    CURRENT.set(workspace);
    return before;
  }

  void add(Memory memory) {
    held.add(memory);
  }

  void remove(Memory memory) {
    held.remove(memory);
  }
}
