package org.backwind.job.sense;

import static org.backwind.job.document.Wording.count;
import static org.backwind.job.document.Wording.number;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.backwind.job.document.Place;

/** Finds the codes that instruments and archives write in place of a missing value. */
public final class Sentinels {
  /** Rows of nines, and the fill values of netCDF, CMIP, GrADS and NASA products. */
  private static final double[] CODES = {
    99,
    99.9,
    99.99,
    99.999,
    999,
    999.9,
    999.99,
    999.999,
    9999,
    9999.9,
    9999.99,
    9999.999,
    99_999,
    99_999.9,
    99_999.99,
    999_999,
    9_999_999,
    99_999_999,
    9.99e8,
    999_999_999,
    1e20,
    1e30,
    1e34,
    1e35,
    1e36,
    9.969209968386869e36
  };

  /** Single precision holds a code this closely. */
  private static final double ROUNDING = 1e-7;

  /** A code counts only this many times further from the other values than they spread. */
  private static final double APART = 5;

  private static final int FEWEST_FOR_POSITIVE = 5;

  private Sentinels() {}

  /** Reports the first code that stands apart from the other values in the rows that are fitted. */
  public static void check(Place place, double[] values, int[] rows) {
    int[] coded = IntStream.of(rows).filter(row -> isCode(values[row])).toArray();
    if (coded.length == 0) {
      return;
    }
    double[] others =
        IntStream.of(rows)
            .mapToDouble(row -> values[row])
            .filter(v -> !isCode(v))
            .sorted()
            .toArray();
    int[] apart = IntStream.of(coded).filter(row -> standsApart(values[row], others)).toArray();
    if (apart.length > 0) {
      place.report(
          ("is %s at row %d (%s in all), which looks like a code for a missing"
                  + " value; make the row's value null or NaN, or set"
                  + " observations.allowSentinels if it is meant")
              .formatted(number(values[apart[0]]), apart[0], count(apart.length, "such row")));
    }
  }

  private static boolean isCode(double value) {
    double size = Math.abs(value);
    int above = -Arrays.binarySearch(CODES, size * (1 - ROUNDING)) - 1;
    boolean listed = above >= 0 && above < CODES.length && CODES[above] <= size * (1 + ROUNDING);
    return listed && (value < 0 || size > 100);
  }

  private static boolean standsApart(double code, double[] sorted) {
    int n = sorted.length;
    if (n < FEWEST_FOR_POSITIVE && code > 0 && code < 1e20) {
      return false;
    }
    if (n == 0
        || (code < 0 && sorted[0] > 0 && sorted[n / 2] > sorted[n * 3 / 4] - sorted[n / 4])) {
      return true;
    }
    double gap = Math.max(sorted[0] - code, code - sorted[n - 1]);
    double spread =
        n < FEWEST_FOR_POSITIVE ? Math.abs(sorted[n / 2]) : sorted[n * 3 / 4] - sorted[n / 4];
    return gap > APART * spread;
  }
}
