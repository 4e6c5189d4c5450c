package org.backwind.job.document;

import org.jspecify.annotations.Nullable;

/** Abandons the part of a document being read. The fault behind it has been recorded. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Refusal() {
    super(null, null, false, false);
  }

  /** The result of an earlier attempt, without which the caller cannot go on. */
  public static <T> T need(@Nullable T attempted) {
    if (attempted == null) {
      throw new Refusal();
    }
    return attempted;
  }
}
