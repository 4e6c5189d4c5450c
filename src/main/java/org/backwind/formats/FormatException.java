package org.backwind.formats;

import org.backwind.arrays.ArrayException;

/**
 * A file cannot be read as it stands; the message is for its owner. Values are read lazily, so the
 * methods of an array may throw this too.
 */
public class FormatException extends ArrayException {
  private static final long serialVersionUID = 1;

  public FormatException(String message) {
    super(message, null);
  }

  public FormatException(String message, Throwable cause) {
    super(message, cause);
  }
}
