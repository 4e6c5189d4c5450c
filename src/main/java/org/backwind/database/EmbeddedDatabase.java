package org.backwind.database;

import static java.util.Map.entry;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.backwind.node.CannotStartException;
import org.backwind.node.DataFolder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Postgres server that lives in the data folder: durable, private, and restarted if it dies. */
public final class EmbeddedDatabase implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedDatabase.class);

  /** The library is made for tests, and by default neither syncs nor keeps to loopback TCP. */
  private static final Map<String, String> SERVER_SETTINGS =
      Map.ofEntries(
          entry("fsync", "on"),
          entry("synchronous_commit", "on"),
          entry("listen_addresses", "127.0.0.1"),
          entry("unix_socket_directories", ""),
          entry("max_connections", "200"),
          entry("wal_buffers", "16MB"),
          entry("autovacuum_naptime", "15s"),
          // Or each large upload would be read and written again, just as its job runs.
          entry("autovacuum_vacuum_insert_threshold", "-1"),
          entry("max_wal_size", "2GB"),
          entry("log_min_error_statement", "panic"),
          entry("log_checkpoints", "off"));

  private final Cluster cluster;
  private final FileChannel lock;
  private final ScheduledExecutorService watchdog = Executors.newSingleThreadScheduledExecutor();
  private final int port;
  private @Nullable EmbeddedPostgres server;

  /** Starts the database in a data folder, creating it if there is none. */
  public static EmbeddedDatabase start(Path dataDir) throws IOException {
    Cluster cluster = new Cluster(DataFolder.privateFolder(dataDir.resolve("postgres")));
    FileChannel lock = DataFolder.tryLock(cluster.lockFile());
    if (lock == null) {
      throw new CannotStartException(
          "Another Backwind is using the database in %s. Stop it, or set BACKWIND_DATA_DIR."
              .formatted(dataDir));
    }
    try {
      return new EmbeddedDatabase(cluster, lock);
    } catch (IOException | RuntimeException e) {
      lock.close();
      throw new IOException("Postgres did not start; see " + cluster.log(), e);
    }
  }

  private EmbeddedDatabase(Cluster cluster, FileChannel lock) throws IOException {
    this.cluster = cluster;
    this.lock = lock;
    cluster.stopOrphan();
    server = launch(0);
    port = server.getPort();
    var unused = watchdog.scheduleWithFixedDelay(this::restartIfDead, 2, 2, TimeUnit.SECONDS);
    LOG.info("The embedded database is in {}", cluster.home());
  }

  public Address address() throws IOException {
    return cluster.address(port);
  }

  /** A port of 0 takes a free one. */
  private EmbeddedPostgres launch(int onPort) throws IOException {
    var log = ProcessBuilder.Redirect.appendTo(cluster.log().toFile());
    EmbeddedPostgres.Builder builder =
        EmbeddedPostgres.builder()
            .setDataDirectory(cluster.data())
            .setOverrideWorkingDirectory(cluster.programs().toFile())
            .setCleanDataDirectory(false)
            .setRegisterShutdownHook(false)
            .setPort(onPort)
            .setLocaleConfig("locale", "C")
            .setPGStartupWait(Duration.ofMinutes(2))
            .setOutputRedirector(log)
            .setErrorRedirector(log)
            .setConnectConfig("password", cluster.password())
            .setDataDirectoryCustomizer(
                data -> {
                  try {
                    cluster.requirePassword();
                  } catch (IOException e) {
                    throw new UncheckedIOException(e);
                  }
                });
    SERVER_SETTINGS.forEach(builder::setServerConfig);
    return builder.start();
  }

  /** Postgres gives up if it cannot write while it recovers, as on a full disk. */
  private synchronized void restartIfDead() {
    try {
      if (cluster.postmaster().isEmpty()) {
        LOG.warn("The embedded database has stopped; starting it again");
        cluster.stopOrphan();
        cluster.start();
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("The embedded database did not start ({}); see {}", e.getMessage(), cluster.log());
    }
  }

  @Override
  public synchronized void close() throws IOException {
    watchdog.shutdownNow();
    try (lock) {
      if (server != null) {
        server.close();
        server = null;
      }
    }
  }
}
