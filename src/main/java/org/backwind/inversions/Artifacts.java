package org.backwind.inversions;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.backwind.database.Blobs;
import org.backwind.database.Blobs.Blob;
import org.backwind.web.Download;
import org.backwind.web.Json;
import org.backwind.web.Problem;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** What is kept for each inversion, by name. Callers have checked whose inversion it is. */
@Component
public final class Artifacts {
  /** The resolved job. */
  public static final String JOB = "job.json";

  /** The arrays from which, with the job, the posterior is restored. */
  public static final String STATE = "state.npz";

  private final JdbcClient jdbc;
  private final Blobs blobs;

  Artifacts(JdbcClient jdbc, Blobs blobs) {
    this.jdbc = jdbc;
    this.blobs = blobs;
  }

  public void put(UUID inversion, String name, Blobs.Pending content) {
    content
        .statement(
            jdbc,
            """
            insert into artifacts (inversion_id, name, blob_id) values (?, ?, ?)
            on conflict (inversion_id, name) do update set blob_id = excluded.blob_id, refusal = null
            """)
        .params(inversion, name, content.id())
        .update();
  }

  /** Records why an artifact could not be computed. */
  public void refuse(UUID inversion, String name, String why) {
    jdbc.sql(
            """
            insert into artifacts (inversion_id, name, refusal) values (?, ?, ?)
            on conflict do nothing
            """)
        .params(inversion, name, InversionTable.storable(why))
        .update();
  }

  /** Each refusal is given once, so that asking again tries again. */
  public Optional<String> takeRefusal(UUID inversion, String name) {
    return jdbc.sql(
            """
            delete from artifacts where inversion_id = ? and name = ? and refusal is not null
            returning refusal
            """)
        .params(inversion, name)
        .query(String.class)
        .optional();
  }

  /** Content of a few pages, as most is, comes with the same query. */
  public Optional<Download> find(UUID inversion, String name) {
    return jdbc.sql(
            """
            select id, size, (select bytes from blob_chunks c where c.blob_id = id and size <= 65536)
            from artifacts join blobs on id = blob_id where inversion_id = ? and name = ?
            """)
        .params(inversion, name)
        .query(
            (row, number) -> {
              Blob blob = new Blob(row.getObject(1, UUID.class), row.getLong(2));
              byte[] whole = row.getBytes(3);
              return new Download(
                  blob.size(),
                  whole == null ? out -> blobs.read(blob, out) : out -> out.write(whole));
            })
        .optional();
  }

  /** One that the inversion is known to have, unless it has just been deleted. */
  public Download get(UUID inversion, String name) {
    return find(inversion, name).orElseThrow(() -> Problem.notFound("inversion", inversion));
  }

  public JsonNode json(UUID inversion, String name) throws IOException {
    Download stored = get(inversion, name);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(Math.toIntExact(stored.size()));
    stored.content().writeTo(bytes);
    return Json.MAPPER.readTree(bytes.toByteArray());
  }

  List<UUID> blobsOf(UUID inversion) {
    return jdbc.sql("select blob_id from artifacts where inversion_id = ? and blob_id is not null")
        .param(inversion)
        .query((row, number) -> row.getObject(1, UUID.class))
        .list();
  }
}
