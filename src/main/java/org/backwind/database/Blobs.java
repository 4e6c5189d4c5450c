package org.backwind.database;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.UUID;
import org.backwind.node.Resources;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Content of any size in Postgres, moved a chunk at a time. */
@Component
public final class Blobs {
  private static final String UNREFERENCED =
      """
      not exists (select from files where blob_id = blobs.id)
        and not exists (select from artifacts where blob_id = blobs.id)
      """;

  /** Content that is stored. */
  public record Blob(UUID id, long size) {}

  /** Content on its way in. */
  @FunctionalInterface
  public interface Pending {
    /** Completes it. Call this in the transaction that refers to it. */
    UUID commit();
  }

  /** The blob was deleted while it was being read. */
  public static final class GoneException extends IOException {
    private static final long serialVersionUID = 1L;
  }

  private final JdbcClient jdbc;

  Blobs(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  /**
   * Begins to store a file. Small content waits for the caller's transaction, which saves a commit.
   * Large content is committed chunk by chunk now, and removed when {@code scope} closes unless
   * something refers to it by then.
   */
  public Pending begin(String owner, Path content, Resources scope) throws IOException {
    long size = Files.size(content);
    if (size <= ChunkCopier.CHUNK_BYTES) {
      return small(owner, Files.readAllBytes(content));
    }
    UUID id = UUID.randomUUID();
    jdbc.sql("insert into blobs (id, owner, size) values (?, ?, ?)")
        .params(id, owner, size)
        .update();
    scope.add(() -> release(id));
    new ChunkCopier(jdbc, id).upload(content);
    return () -> id;
  }

  /** Content that is in the heap anyway, to be written in the caller's transaction. */
  public Pending small(String owner, byte[] content) {
    return () -> {
      UUID id = UUID.randomUUID();
      jdbc.sql(
              """
              with blob as (insert into blobs (id, owner, size) values (?, ?, ?))
              insert into blob_chunks values (?, 0, ?)
              """)
          .params(id, owner, content.length, id, content)
          .update();
      return id;
    };
  }

  /** Holds a connection only while it fetches a chunk, so a slow reader blocks nobody. */
  public void read(Blob blob, OutputStream out) throws IOException {
    long done = 0;
    for (int ordinal = 0; done < blob.size(); ordinal++) {
      byte[] chunk =
          jdbc.sql("select bytes from blob_chunks where blob_id = ? and ordinal = ?")
              .params(blob.id(), ordinal)
              .query((row, number) -> row.getBytes(1))
              .optional()
              .orElseThrow(GoneException::new);
      out.write(chunk);
      done += chunk.length;
    }
  }

  /** Removes those of the blobs that nothing refers to. Call this outside a transaction. */
  public void release(Collection<UUID> ids) {
    ids.forEach(this::release);
  }

  private void release(UUID id) {
    try {
      jdbc.sql("delete from blobs where id = ? and " + UNREFERENCED).param(id).update();
    } catch (DataIntegrityViolationException takenUpMeanwhile) {
      // An upload of the same content has just begun to share it.
    }
  }

  /** Removes what a killed process was writing: unreferenced blobs too old to be under way. */
  public void sweep() {
    release(
        jdbc.sql(
                "select id from blobs where created_at < now() - interval '1 hour' and "
                    + UNREFERENCED)
            .query((row, number) -> row.getObject(1, UUID.class))
            .list());
  }

  public long bytesOf(String owner) {
    return jdbc.sql("select coalesce(sum(size), 0) from blobs where owner = ?")
        .param(owner)
        .query(Long.class)
        .single();
  }
}
