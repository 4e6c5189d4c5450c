package org.backwind.results.export;

/** The job lacks something that an export needs; the message says what. */
final class MissingInput extends RuntimeException {
  private static final long serialVersionUID = 1;

  MissingInput(String message) {
    super(message);
  }
}
