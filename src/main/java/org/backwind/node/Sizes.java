package org.backwind.node;

import java.util.Locale;

/** Sizes as messages give them. */
public final class Sizes {
  private static final String[] UNITS = {"KB", "MB", "GB", "TB", "PB", "EB"};

  private Sizes() {}

  /** Such as "1.5 GB", in the powers of 1,024 that settings use. */
  public static String text(long bytes) {
    int power = (63 - Long.numberOfLeadingZeros(Math.max(bytes, 1))) / 10;
    return power == 0
        ? bytes + " bytes"
        : String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, power), UNITS[power - 1]);
  }
}
