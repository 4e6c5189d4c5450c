package org.backwind.inversions;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.backwind.inversions.Inversion.Progress;
import org.backwind.job.Fault;
import org.backwind.web.Problem;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The rows of inversions. No statement here changes one that has ended. */
@Component
public final class InversionTable {
  private final JdbcClient jdbc;

  InversionTable(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  /** Empty if the owner has used the idempotency key before. */
  Optional<Inversion> insert(
      String owner, @Nullable String name, long memoryBytes, @Nullable IdempotencyKey key) {
    return jdbc.sql(
            """
            insert into inversions (id, owner, name, memory_bytes, idempotency_key, request_sha256)
            values (gen_random_uuid(), ?, ?, ?, ?, ?) on conflict do nothing returning *
            """)
        .param(owner)
        .param(name)
        .param(memoryBytes)
        .param(key == null ? null : key.value())
        .param(key == null ? null : key.requestSha256())
        .query(InversionTable::inversion)
        .optional();
  }

  public Inversion get(String owner, UUID id) {
    return jdbc.sql("select * from inversions where id = ? and owner = ?")
        .params(id, owner)
        .query(InversionTable::inversion)
        .optional()
        .orElseThrow(() -> Problem.notFound("inversion", id));
  }

  Optional<Inversion> withKey(String owner, IdempotencyKey key) {
    return jdbc.sql("select * from inversions where owner = ? and idempotency_key = ?")
        .params(owner, key.value())
        .query(InversionTable::inversion)
        .optional();
  }

  List<Inversion> list(
      String owner, @Nullable Status status, @Nullable String name, long before, int limit) {
    return jdbc.sql(
            "select * from inversions where owner = :owner and serial < :before"
                + // Written out, so that the plan can use the index of the rarer ones.
                (status == null ? "" : " and status = '" + status + "'")
                + (name == null ? "" : " and strpos(lower(name), lower(:name)) > 0")
                + " order by serial desc limit :limit")
        .param("owner", owner)
        .param("before", before)
        .param("name", name)
        .param("limit", limit)
        .query(InversionTable::inversion)
        .list();
  }

  List<Inversion> endedLongerAgoThan(Duration age, int limit) {
    return jdbc.sql(
            "select * from inversions where finished_at < now() - make_interval(secs => ?) limit ?")
        .params(age.toSeconds(), limit)
        .query(InversionTable::inversion)
        .list();
  }

  public void report(UUID id, Progress progress) {
    jdbc.sql(
            """
            update inversions set phase = ?, fraction = ?, ess = ?
            where id = ? and status = 'running'
            """)
        .params(progress.phase(), progress.fraction())
        .param(progress.ess())
        .param(id)
        .update();
  }

  public void requeue(UUID id) {
    jdbc.sql(
            """
            update inversions set status = 'queued', phase = 'queued', fraction = 0, ess = null,
              started_at = null
            where id = ? and status = 'running'
            """)
        .param(id)
        .update();
  }

  public void end(UUID id, Status status, @Nullable Fault error) {
    jdbc.sql(
            """
            update inversions set status = :status, phase = 'ended', finished_at = clock_timestamp(),
              fraction = case when :complete then 1 else fraction end,
              error_pointer = :pointer, error_detail = :detail
            where id = :id and status in ('queued', 'running')
            """)
        .param("status", status.toString())
        .param("complete", status.hasResult())
        .param("pointer", error == null ? null : storable(error.pointer()))
        .param("detail", error == null ? null : storable(error.detail()))
        .param("id", id)
        .update();
  }

  void delete(UUID id) {
    jdbc.sql("delete from inversions where id = ?").param(id).update();
  }

  /** Messages quote users' labels, and Postgres stores no NUL in text. */
  static String storable(String text) {
    return text.replace('\0', '\uFFFD');
  }

  private static Inversion inversion(ResultSet row, int number) throws SQLException {
    String detail = row.getString("error_detail");
    return new Inversion(
        row.getObject("id", UUID.class),
        row.getString("name"),
        Status.named(row.getString("status")).orElseThrow(),
        new Progress(
            row.getString("phase"), row.getDouble("fraction"), row.getObject("ess", Double.class)),
        row.getTimestamp("created_at").toInstant(),
        instant(row.getTimestamp("started_at")),
        instant(row.getTimestamp("finished_at")),
        detail == null ? null : new Fault(row.getString("error_pointer"), detail),
        row.getLong("serial"),
        row.getString("owner"),
        row.getLong("memory_bytes"),
        row.getString("request_sha256"));
  }

  private static @Nullable Instant instant(@Nullable Timestamp time) {
    return time == null ? null : time.toInstant();
  }
}
