package org.backwind.database;

/** Where a database is, and how to log in to it. */
public record Address(String url, String user, String password) {
  @Override
  public String toString() {
    return url;
  }
}
