package org.backwind.database;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Copies a file into a blob's chunks, several at a time so that no core waits for an fsync. */
record ChunkCopier(JdbcClient jdbc, UUID blob) {
  static final int CHUNK_BYTES = 4 << 20;
  private static final int IN_FLIGHT = 3;
  private static final ExecutorService WRITERS = writers();

  private static ExecutorService writers() {
    CustomizableThreadFactory threads = new CustomizableThreadFactory("chunks-");
    threads.setDaemon(true);
    return Executors.newFixedThreadPool(IN_FLIGHT, threads);
  }

  void upload(Path content) throws IOException {
    Deque<CompletableFuture<Void>> writing = new ArrayDeque<>();
    try (InputStream in = Files.newInputStream(content)) {
      for (int ordinal = 0; ; ordinal++) {
        if (writing.size() == IN_FLIGHT) {
          writing.remove().join();
        }
        if (Thread.currentThread().isInterrupted()) {
          throw new CancellationException();
        }
        byte[] chunk = new byte[CHUNK_BYTES];
        int length = in.readNBytes(chunk, 0, CHUNK_BYTES);
        if (length == 0) {
          break;
        }
        writing.add(write(ordinal, length == CHUNK_BYTES ? chunk : Arrays.copyOf(chunk, length)));
      }
    }
    writing.forEach(CompletableFuture::join);
  }

  private CompletableFuture<Void> write(int ordinal, byte[] chunk) {
    return CompletableFuture.runAsync(
        () ->
            jdbc.sql("insert into blob_chunks values (?, ?, ?)")
                .params(blob, ordinal, chunk)
                .update(),
        WRITERS);
  }
}
