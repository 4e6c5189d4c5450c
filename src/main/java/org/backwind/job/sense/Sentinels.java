package org.backwind.job.sense;

import static org.backwind.job.array.MissingCodes.APART;
import static org.backwind.job.array.MissingCodes.isCode;
import static org.backwind.job.document.Wording.count;
import static org.backwind.job.document.Wording.number;

import java.util.stream.IntStream;
import org.backwind.job.document.Place;

/** Finds codes for a missing value among the observations. */
public final class Sentinels {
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
