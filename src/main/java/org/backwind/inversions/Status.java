package org.backwind.inversions;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** Where a job is in its life. All but the first two are final. */
public enum Status {
  QUEUED,
  RUNNING,
  SUCCEEDED,
  UNCONVERGED,
  FAILED,
  CANCELLED;

  static Optional<Status> named(String name) {
    return Arrays.stream(values()).filter(status -> status.toString().equals(name)).findFirst();
  }

  public boolean hasEnded() {
    return this != QUEUED && this != RUNNING;
  }

  public boolean hasResult() {
    return this == SUCCEEDED || this == UNCONVERGED;
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
