package org.backwind.database;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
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

  /**
   * Content on its way in. The statement that first refers to it also completes it, which saves a
   * round trip and leaves no moment at which it is complete but looks abandoned.
   *
   * @param with the {@code with} clause to begin that statement with
   * @param values that clause's parameters
   */
  public record Pending(UUID id, String with, Supplier<List<?>> values) {
    /** Content that is complete already. */
    public static Pending of(Blob stored) {
      return new Pending(stored.id, "", List::of);
    }

    /** The parameters that the caller adds are those of {@code sql}. */
    public JdbcClient.StatementSpec statement(JdbcClient jdbc, String sql) {
      return jdbc.sql(with + sql).params(values.get());
    }
  }

  /** The blob was deleted while it was being read. */
  public static final class GoneException extends IOException {
    private static final long serialVersionUID = 1L;
  }

  private final JdbcClient jdbc;

  Blobs(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  /** Prepares to store a file, which need not be complete yet, and which may be moved meanwhile. */
  public Transfer transfer(String owner, Path content, Resources scope) throws IOException {
    return scope.add(new Transfer(jdbc, this, owner, content));
  }

  /** Content that passes through the heap in one piece, when its statement runs. */
  public static Pending small(String owner, Supplier<byte[]> content) {
    UUID id = UUID.randomUUID();
    String with =
        """
        with blob as (insert into blobs (id, owner, size) values (?, ?, ?)),
          chunk as (insert into blob_chunks values (?, 0, ?))
        """;
    return new Pending(
        id,
        with,
        () -> {
          byte[] bytes = content.get();
          return List.of(id, owner, bytes.length, id, bytes);
        });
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
                "select id from blobs where touched_at < now() - interval '1 hour' and "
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
