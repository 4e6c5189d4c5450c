package org.backwind.arrays;

import org.jspecify.annotations.Nullable;

/** An array cannot give the values asked of it; the message is for its owner. */
public class ArrayException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ArrayException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /** Whether the cause is a size past a limit. */
  public boolean pastLimit() {
    return false;
  }
}
