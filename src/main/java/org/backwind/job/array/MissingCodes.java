package org.backwind.job.array;

import static org.backwind.job.document.Wording.number;

import java.util.Arrays;
import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.LongFunction;
import org.backwind.job.document.Field;

/**
 * The codes that instruments and archives write in place of a missing value, and a search for them
 * among the values of a matrix or a map, which several threads may share.
 */
public final class MissingCodes {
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
  public static final double APART = 5;

  /** Values between these are neither the larger codes nor near them. */
  private static final double LEAST_PLAIN = -100;

  private static final double GREATEST_PLAIN = 1e19;

  private final LongAccumulator first = new LongAccumulator(Math::min, Long.MAX_VALUE);
  private final DoubleAccumulator largestCode = new DoubleAccumulator(Math::max, 0);
  private final DoubleAccumulator largestOther = new DoubleAccumulator(Math::max, 0);

  public static boolean isCode(double value) {
    double size = Math.abs(value);
    int above = -Arrays.binarySearch(CODES, size * (1 - ROUNDING)) - 1;
    boolean listed = above >= 0 && above < CODES.length && CODES[above] <= size * (1 + ROUNDING);
    return listed && (value < 0 || size > 100);
  }

  /** Whether a value is finite, and of no interest to a search. */
  static boolean isPlain(double value) {
    return value > LEAST_PLAIN && value < GREATEST_PLAIN;
  }

  /** Refuses a code among these values. */
  public static void check(Field field, double[] values, LongFunction<String> place) {
    MissingCodes codes = new MissingCodes();
    for (int i = 0; i < values.length; i++) {
      if (!isPlain(values[i]) && Double.isFinite(values[i])) {
        codes.add(i, values[i]);
      }
    }
    codes.refuse(field, i -> number(values[(int) i]) + " at " + place.apply(i));
  }

  /** Takes a finite value that is not plain. */
  void add(long position, double value) {
    if (isCode(value)) {
      first.accumulate(position);
      largestCode.accumulate(Math.abs(value));
    } else {
      largestOther.accumulate(Math.abs(value));
    }
  }

  boolean found() {
    return largestCode.get() > APART * largestOther.get();
  }

  /**
   * @param description gives the value at a position, and where that is
   */
  void refuse(Field field, LongFunction<String> description) {
    if (found() && field.reading().refusesCodes()) {
      throw field.fault(
          "is %s, which looks like a code for a missing value; replace it, or set observations.allowSentinels if it is meant"
              .formatted(description.apply(first.get())));
    }
  }
}
