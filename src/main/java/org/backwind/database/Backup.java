package org.backwind.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/**
 * A copy of the whole database as a zip, with each table in the binary format of COPY. That format
 * outlasts Postgres versions and needs no pg_dump, which the embedded database lacks.
 */
public final class Backup {
  private static final String VERSION = "schema-version";

  /** Each after those that it refers to. */
  private static final List<String> TABLES =
      List.of(
          "blobs",
          "blob_chunks",
          "files",
          "inversions",
          "inversion_files",
          "artifacts",
          "scheduled_tasks");

  private final DataSource database;

  public Backup(Address address) {
    database = new DriverManagerDataSource(address.url(), address.user(), address.password());
  }

  /** Reads one snapshot, so the service may run meanwhile. */
  public void write(Path target) throws IOException, SQLException {
    Path partial = Files.createTempFile(target.toAbsolutePath().getParent(), "backup", ".partial");
    try {
      try (Connection connection = database.getConnection();
          ZipOutputStream zip =
              new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(partial)))) {
        connection.setAutoCommit(false);
        connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        zip.setLevel(Deflater.NO_COMPRESSION);
        zip.putNextEntry(new ZipEntry(VERSION));
        String version = "select version from flyway_schema_history order by installed_rank desc";
        zip.write(first(connection, version).getBytes(UTF_8));
        for (String table : TABLES) {
          zip.putNextEntry(new ZipEntry(table));
          copier(connection).copyOut("copy " + table + " to stdout (format binary)", zip);
        }
      }
      Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  /** Fills an empty database, wholly or not at all. Its next start migrates it to this release. */
  public void restore(Path source) throws IOException, SQLException {
    try (ZipFile zip = new ZipFile(source.toFile());
        Connection connection = database.getConnection();
        Statement statement = connection.createStatement()) {
      try (InputStream version = zip.getInputStream(entry(zip, VERSION))) {
        String target = new String(version.readAllBytes(), UTF_8);
        Flyway.configure().dataSource(database).target(target).load().migrate();
      }
      connection.setAutoCommit(false);
      if (!first(connection, "select count(*) from blobs").equals("0")) {
        throw new IOException("The database already holds jobs or files; restore into a new one");
      }
      for (String table : TABLES) {
        ZipEntry entry = entry(zip, table);
        try (var rows = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
          copier(connection).copyIn("copy " + table + " from stdin (format binary)", rows);
          if (rows.getChecksum().getValue() != entry.getCrc()) {
            throw new IOException("The backup is damaged: the checksum of " + table + " is wrong");
          }
        }
      }
      for (String table : List.of("files", "inversions")) {
        statement.execute(
            "select setval(pg_get_serial_sequence('%s', 'serial'), max(serial)) from %s"
                .formatted(table, table));
      }
      statement.execute("update scheduled_tasks set picked = false");
      statement.execute(
          """
          update inversions set status = 'queued', phase = 'queued', fraction = 0, ess = null,
            started_at = null where status = 'running'
          """);
      connection.commit();
    }
  }

  private static ZipEntry entry(ZipFile zip, String name) throws IOException {
    ZipEntry entry = zip.getEntry(name);
    if (entry == null) {
      throw new IOException(zip.getName() + " is not a Backwind backup: it has no " + name);
    }
    return entry;
  }

  private static CopyManager copier(Connection connection) throws SQLException {
    return connection.unwrap(PGConnection.class).getCopyAPI();
  }

  private static String first(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getString(1);
    }
  }
}
