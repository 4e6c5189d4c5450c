package org.backwind.formats;

/** A file is, or claims to be, larger than {@link FormatLimits} allow. */
public final class FormatLimitException extends FormatException {
  private static final long serialVersionUID = 1;

  public FormatLimitException(String message) {
    super(message);
  }

  @Override
  public boolean pastLimit() {
    return true;
  }
}
