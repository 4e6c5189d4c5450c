package org.backwind.node;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Keeps recently used values that own files or native memory. Unlike an ordinary cache it counts
 * each value's users, and closes only values that nobody is using, least recently used first.
 */
public final class SharedCache<K, V> implements AutoCloseable {
  /** Makes a value, and puts what must be closed with it into {@code owned}. */
  @FunctionalInterface
  public interface Loader<V> {
    V load(Resources owned) throws IOException;
  }

  private final class Entry {
    final ReentrantLock loading = new ReentrantLock();
    final Resources owned = new Resources();
    @Nullable V value;
    int users;
    long weight;
  }

  private final Map<K, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
  private final long capacity;
  private final int maxEntries;
  private final ToLongFunction<V> weigher;
  private long weight;

  public SharedCache(long capacity, int maxEntries, ToLongFunction<V> weigher) {
    this.capacity = capacity;
    this.maxEntries = maxEntries;
    this.weigher = weigher;
  }

  /** The value for a key, which stays open until {@code user} is closed. */
  public V get(K key, Resources user, Loader<V> loader) throws IOException {
    Entry entry = enter(key);
    user.add(() -> leave(key, entry));
    try {
      entry.loading.lockInterruptibly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
    try {
      if (entry.value == null) {
        entry.value = loader.load(entry.owned);
      }
      reweigh(entry, weigher.applyAsLong(entry.value));
      return entry.value;
    } finally {
      if (entry.value == null) {
        entry.owned.close();
      }
      entry.loading.unlock();
    }
  }

  /** Closes the chosen values, unless they are in use. */
  public void evict(Predicate<K> chosen) {
    removeIdle(chosen).forEach(Resources::close);
  }

  @Override
  public void close() {
    evict(key -> true);
  }

  private synchronized Entry enter(K key) {
    Entry entry = entries.computeIfAbsent(key, absent -> new Entry());
    entry.users++;
    return entry;
  }

  private synchronized void reweigh(Entry entry, long newWeight) {
    weight += newWeight - entry.weight;
    entry.weight = newWeight;
  }

  private void leave(K key, Entry entry) {
    synchronized (this) {
      if (--entry.users == 0 && entry.value == null) {
        entries.remove(key);
      }
    }
    evict(any -> weight > capacity || entries.size() > maxEntries);
  }

  private synchronized List<Resources> removeIdle(Predicate<K> chosen) {
    List<Resources> removed = new ArrayList<>();
    for (Iterator<Map.Entry<K, Entry>> all = entries.entrySet().iterator(); all.hasNext(); ) {
      Map.Entry<K, Entry> next = all.next();
      Entry entry = next.getValue();
      if (entry.users == 0 && chosen.test(next.getKey())) {
        all.remove();
        weight -= entry.weight;
        removed.add(entry.owned);
      }
    }
    return removed;
  }
}
