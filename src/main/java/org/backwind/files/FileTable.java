package org.backwind.files;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.backwind.database.Blobs;
import org.backwind.database.Blobs.Blob;
import org.backwind.files.StoredFile.ArrayInfo;
import org.backwind.web.Json;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** The rows of files, and of which job uses which. */
@Component
public final class FileTable {
  private final JdbcClient jdbc;

  FileTable(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  void insert(
      String owner,
      OpenFile file,
      Blobs.Pending content,
      long size,
      List<ArrayInfo> arrays,
      boolean standalone) {
    content
        .statement(
            jdbc,
            """
            insert into files (id, owner, name, sha256, size, blob_id, arrays, standalone)
            values (?, ?, ?, ?, ?, ?, ?::json, ?)
            """)
        .params(file.id(), owner, file.name(), file.sha256(), size, content.id())
        .params(Json.MAPPER.writeValueAsString(arrays), standalone)
        .update();
  }

  Optional<StoredFile> find(String owner, UUID id) {
    return jdbc.sql("select * from files where owner = ? and id = ?")
        .params(owner, id)
        .query(FileTable::file)
        .optional();
  }

  List<StoredFile> list(String owner, @Nullable String sha256, long before, int limit) {
    return jdbc.sql(
            "select * from files where owner = :owner and serial < :before"
                + (sha256 == null ? "" : " and sha256 = lower(:sha256)")
                + " order by serial desc limit :limit")
        .param("owner", owner)
        .param("sha256", sha256)
        .param("before", before)
        .param("limit", limit)
        .query(FileTable::file)
        .list();
  }

  /** From now on the file cannot be deleted before the inversion is. */
  public void link(UUID inversion, UUID file) {
    jdbc.sql("insert into inversion_files values (?, ?) on conflict do nothing")
        .params(inversion, file)
        .update();
  }

  public List<StoredFile> usedBy(UUID inversion) {
    return jdbc.sql(
            """
            select files.* from files join inversion_files on file_id = id
            where inversion_id = ? order by serial
            """)
        .param(inversion)
        .query(FileTable::file)
        .list();
  }

  /** Deletes a file unless a job uses it, and says whether it did. */
  boolean deleteIfUnused(UUID id, boolean evenIfStandalone) {
    return jdbc.sql(
                """
                delete from files where id = ? and (? or not standalone)
                  and not exists (select from inversion_files where file_id = id)
                """)
            .params(id, evenIfStandalone)
            .update()
        == 1;
  }

  /** Deletes the files that came with a job and that a killed process left after that job. */
  public void sweep() {
    jdbc.sql(
            """
            delete from files where not standalone
              and not exists (select from inversion_files where file_id = id)
            """)
        .update();
  }

  private static StoredFile file(ResultSet row, int number) throws SQLException {
    return new StoredFile(
        row.getObject("id", UUID.class),
        row.getString("name"),
        row.getLong("size"),
        row.getString("sha256"),
        row.getTimestamp("created_at").toInstant(),
        List.of(Json.MAPPER.readValue(row.getString("arrays"), ArrayInfo[].class)),
        row.getLong("serial"),
        new Blob(row.getObject("blob_id", UUID.class), row.getLong("size")));
  }
}
