package org.backwind.formats;

import java.util.Locale;

/**
 * Bounds on what a file may cost, checked against its headers before any value is read.
 *
 * @param inflatedBytes the arrays of one file together, uncompressed
 * @param heapBytes any one thing that has to be held whole: a vector, a table, a netCDF chunk
 */
public record FormatLimits(long inflatedBytes, long heapBytes) {
  public static final FormatLimits DEFAULT = of(64L << 30);

  /** Lets one array take an eighth of the heap. */
  public static FormatLimits of(long inflatedBytes) {
    return new FormatLimits(inflatedBytes, Runtime.getRuntime().maxMemory() / 8);
  }

  void checkInflated(String what, double bytes) {
    check(what, bytes, "uncompressed", inflatedBytes);
  }

  /** Also keeps a count of bytes within what one Java array can hold. */
  void checkHeap(String what, double bytes) {
    check(what, bytes, "of memory", Math.min(heapBytes, Integer.MAX_VALUE - 8));
  }

  private static void check(String what, double bytes, String how, long limit) {
    if (bytes > limit) {
      throw new FormatLimitException(
          String.format(
              Locale.ROOT,
              "%s would take %,.0f bytes %s; the limit is %,d.",
              what,
              bytes,
              how,
              limit));
    }
  }
}
