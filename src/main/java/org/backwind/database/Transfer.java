package org.backwind.database;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.CRC32C;
import org.apache.commons.io.function.Uncheck;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/**
 * Copies a file into a blob, in the background and from before the file is complete. Each chunk is
 * committed on its own, and closing removes them all unless something refers to the blob by then.
 *
 * <p>Neither the blob's row nor its chunks wait for the disk, which would cost a quarter of the
 * speed. A database crash can therefore lose some, so they are counted at the end, in a commit that
 * does wait.
 */
public final class Transfer implements AutoCloseable {
  public static final int CHUNK_BYTES = 1 << 20;

  /** Chunks of one file that are written at once, so that no core waits for the database. */
  private static final int LANES = 3;

  /** How often a long transfer shows that it is not one to sweep away. */
  private static final Duration TOUCH_INTERVAL = Duration.ofMinutes(10);

  private static final ExecutorService WRITERS = writers();

  private final UUID id = UUID.randomUUID();
  private final JdbcClient jdbc;
  private final Blobs blobs;
  private final String owner;
  private final FileChannel file;
  private final List<CompletableFuture<Void>> lanes = new ArrayList<>();
  private Instant touched = Instant.now();
  private int chunks;
  private boolean completed;
  private volatile boolean unfamiliar;
  private volatile boolean closed;

  Transfer(JdbcClient jdbc, Blobs blobs, String owner, Path content) throws IOException {
    this.jdbc = jdbc;
    this.blobs = blobs;
    this.owner = owner;
    file = FileChannel.open(content);
  }

  private static ExecutorService writers() {
    CustomizableThreadFactory threads = new CustomizableThreadFactory("chunks-");
    threads.setDaemon(true);
    return Executors.newFixedThreadPool(LANES, threads);
  }

  /**
   * Says how many bytes are written and may be sent. It neither waits nor fails. A file that begins
   * like one of the owner's is held back, since its hash will probably show it to be a repeat.
   */
  public void advance(long written) {
    if (written > CHUNK_BYTES) {
      open();
      if (unfamiliar) {
        send(written / CHUNK_BYTES * CHUNK_BYTES);
      }
    }
  }

  /** Begins to send the rest of the complete file, without waiting. */
  public void complete() throws IOException {
    if (!completed && file.size() > CHUNK_BYTES) {
      completed = true;
      open();
      send(file.size());
      lanes.add(all().thenRunAsync(this::flush, WRITERS));
    }
  }

  /** Waits until the complete file is sent. One of a single chunk waits for the caller's commit. */
  public Blobs.Pending finish() throws IOException {
    long size = file.size();
    if (size <= CHUNK_BYTES) {
      return Blobs.small(owner, () -> read(0, (int) size));
    }
    complete();
    try {
      all().get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } catch (ExecutionException e) {
      throw new IOException(e.getCause());
    }
    return new Blobs.Pending(
        id, "with sized as (update blobs set size = ? where id = ?) ", () -> List.of(size, id));
  }

  private void open() {
    if (lanes.isEmpty()) {
      lanes.addAll(Collections.nCopies(LANES, CompletableFuture.runAsync(this::insert, WRITERS)));
    }
  }

  private void insert() {
    CRC32C head = new CRC32C();
    head.update(read(0, CHUNK_BYTES));
    unfamiliar =
        jdbc.sql(
                """
                insert into blobs (id, owner, size, head_crc)
                select :id, :owner, 0, :head from set_config('synchronous_commit', 'off', true)
                returning not exists (select from blobs b join files on blob_id = b.id
                                      where b.owner = :owner and b.head_crc = :head)
                """)
            .param("id", id)
            .param("owner", owner)
            .param("head", head.getValue())
            .query(Boolean.class)
            .single();
  }

  private void send(long end) {
    for (; (long) chunks * CHUNK_BYTES < end; chunks++) {
      int ordinal = chunks;
      int length = (int) Math.min(CHUNK_BYTES, end - (long) ordinal * CHUNK_BYTES);
      lanes.set(
          ordinal % LANES,
          lanes.get(ordinal % LANES).thenRunAsync(() -> write(ordinal, length), WRITERS));
    }
  }

  private void write(int ordinal, int length) {
    if (closed) {
      throw new CancellationException();
    }
    jdbc.sql(
            """
            insert into blob_chunks
            select id, ?, ? from blobs, set_config('synchronous_commit', 'off', true) where id = ?
            """)
        .params(ordinal, read(ordinal, length), id)
        .update();
    if (ordinal % LANES == 0 && touched.plus(TOUCH_INTERVAL).isBefore(Instant.now())) {
      jdbc.sql("update blobs set touched_at = now() where id = ?").param(id).update();
      touched = Instant.now();
    }
  }

  /** The log is written in order, so every chunk that this commit sees is on disk after it. */
  private void flush() {
    int stored =
        jdbc.sql(
                """
                update blobs set touched_at = now() where id = ?
                returning (select count(*) from blob_chunks where blob_id = blobs.id)
                """)
            .param(id)
            .query(Integer.class)
            .optional()
            .orElse(0);
    if (stored != chunks) {
      throw new CompletionException(
          new SQLTransientException("The database lost part of a file while it was being stored"));
    }
  }

  private byte[] read(int ordinal, int length) {
    ByteBuffer chunk = ByteBuffer.allocate(length);
    while (chunk.hasRemaining()) {
      long position = (long) ordinal * CHUNK_BYTES + chunk.position();
      if (Uncheck.getAsInt(() -> file.read(chunk, position)) < 0) {
        throw new IllegalStateException("A file is shorter than it was said to be");
      }
    }
    return chunk.array();
  }

  private CompletableFuture<Void> all() {
    return CompletableFuture.allOf(lanes.toArray(CompletableFuture<?>[]::new));
  }

  /** Call this outside a transaction. */
  @Override
  public void close() throws IOException {
    closed = true;
    try (file) {
      if (!lanes.isEmpty()) {
        all().exceptionally(failure -> null).join();
        blobs.release(List.of(id));
      }
    }
  }
}
