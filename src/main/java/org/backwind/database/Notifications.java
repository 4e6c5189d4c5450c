package org.backwind.database;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Tells every process on the database what has changed, by LISTEN and NOTIFY. */
@Component
public final class Notifications implements SmartLifecycle {
  private static final Logger LOG = LoggerFactory.getLogger(Notifications.class);
  private static final int QUIET_MILLIS = 1000;

  /** What can happen to an inversion. Each is a channel. */
  public enum Event {
    /** It has a task for a worker. */
    QUEUED,
    /** One of its tasks has ended. */
    ENDED,
    /** It was cancelled or deleted. */
    WITHDRAWN;

    /**
     * A clause that makes a statement send this event for each row that it changes, by the row's
     * {@code inversion_id}. Inside a transaction, the event goes out when that commits.
     */
    public String forEachRow() {
      return " returning pg_notify('" + name() + "', inversion_id::text)";
    }
  }

  /** Called on the one listening thread, so it must not block. */
  public interface Listener {
    void on(Event event, UUID inversion);

    /** Events may have been missed. */
    default void onReconnect() {}
  }

  private final DataSource dataSource;
  private final JdbcClient jdbc;
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private volatile boolean running;

  Notifications(DataSource dataSource, JdbcClient jdbc) {
    this.dataSource = dataSource;
    this.jdbc = jdbc;
  }

  public void subscribe(Listener listener) {
    listeners.add(listener);
  }

  /** Inside a transaction, the event goes out when that commits. */
  public void send(Event event, UUID inversion) {
    jdbc.sql("select pg_notify(?, ?)").params(event.name(), inversion.toString()).query(row -> {});
  }

  @Override
  public void start() {
    running = true;
    Thread thread = new Thread(this::listenUntilStopped, "notifications");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void stop() {
    running = false;
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  /** Starts before the web server and the workers, and stops after them. */
  @Override
  public int getPhase() {
    return 0;
  }

  private void listenUntilStopped() {
    while (running) {
      try (Connection connection = dataSource.getConnection();
          Statement statement = connection.createStatement()) {
        for (Event event : Event.values()) {
          statement.execute("listen \"" + event.name() + "\"");
        }
        listeners.forEach(Listener::onReconnect);
        while (running) {
          PGNotification[] heard =
              connection.unwrap(PGConnection.class).getNotifications(QUIET_MILLIS);
          if (heard.length == 0) {
            // Silence may also be a connection that is lost.
            statement.execute("select 1");
          }
          for (PGNotification notification : heard) {
            Event event = Event.valueOf(notification.getName());
            UUID inversion = UUID.fromString(notification.getParameter());
            listeners.forEach(listener -> listener.on(event, inversion));
          }
        }
      } catch (SQLException | RuntimeException | OutOfMemoryError e) {
        if (running) {
          LOG.warn("Not listening to the database: {}", e.getMessage());
          LockSupport.parkNanos(500_000_000);
        }
      }
    }
  }
}
