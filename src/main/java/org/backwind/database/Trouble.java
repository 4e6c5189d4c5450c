package org.backwind.database;

import java.io.IOException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Objects;
import java.util.Optional;
import org.springframework.transaction.TransactionException;

/** Failures that are neither the caller's fault nor a bug, and that pass. */
public enum Trouble {
  DISK_FULL,
  DATABASE_AWAY,
  /** A row that a statement refers to was deleted by someone else. */
  DELETED_MEANWHILE;

  /** Classifies by SQLSTATE: https://www.postgresql.org/docs/current/errcodes-appendix.html. */
  public static Optional<Trouble> behind(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      String message = Objects.toString(cause.getMessage(), "");
      if (cause instanceof IOException
          && (message.contains("No space left on device")
              || message.contains("Disk quota exceeded")
              || message.contains("not enough space on the disk"))) {
        return Optional.of(DISK_FULL);
      }
      if (cause instanceof SQLException sql) {
        String state = Objects.toString(sql.getSQLState(), "");
        if (state.equals("53100")) {
          return Optional.of(DISK_FULL);
        }
        if (state.equals("23503")) {
          return Optional.of(DELETED_MEANWHILE);
        }
        if (sql instanceof SQLTransientException || state.matches("(08|25|40|53|57|58)...")) {
          return Optional.of(DATABASE_AWAY);
        }
      }
    }
    // A rollback on a broken connection hides the failure that broke it.
    return failure instanceof TransactionException ? Optional.of(DATABASE_AWAY) : Optional.empty();
  }
}
