package org.backwind.job.array;

import static org.backwind.job.document.Wording.number;

import java.util.function.DoublePredicate;
import java.util.function.IntPredicate;
import org.backwind.job.document.Place;

/** What values a field may hold. */
public enum Range {
  ANY("anything", v -> true),
  FINITE("a finite number", Double::isFinite),
  FINITE_OR_MISSING("finite, or null if it is missing", v -> !Double.isInfinite(v)),
  NUMBER("a number", v -> !Double.isNaN(v)),
  POSITIVE("positive and finite", v -> v > 0 && Double.isFinite(v)),
  NOT_NEGATIVE("finite and not negative", v -> v >= 0 && Double.isFinite(v)),
  ERROR_SD("positive", v -> v > 0),
  PARTIAL_ERROR_SD("zero or positive", v -> v >= 0),
  BOOLEAN("true or false", v -> v == 0 || v == 1),
  PROPORTION("between 0 and 1, exclusive", v -> v > 0 && v < 1),
  LATITUDE("a latitude, from -90 to 90", v -> Math.abs(v) <= 90),
  LONGITUDE("a longitude, from -360 to 360", v -> Math.abs(v) <= 360);

  private final String description;

  @SuppressWarnings("ImmutableEnumChecker") // The predicates hold no state.
  private final DoublePredicate holds;

  Range(String description, DoublePredicate holds) {
    this.description = description;
    this.holds = holds;
  }

  public double[] check(Place place, double[] values) {
    return check(place, values, "element", i -> false);
  }

  /** Refuses values out of range, but for NaN at the positions that are excused. */
  public double[] check(Place place, double[] values, String noun, IntPredicate excused) {
    int first = -1;
    int count = 0;
    for (int i = values.length - 1; i >= 0; i--) {
      if (!holds.test(values[i]) && !(Double.isNaN(values[i]) && excused.test(i))) {
        first = i;
        count++;
      }
    }
    if (count > 0) {
      String where = values.length == 1 ? "" : " at " + noun + " " + first + others(count - 1);
      throw place.fault("is " + number(values[first]) + where + ", but must be " + description);
    }
    return values;
  }

  static String others(long count) {
    return count == 0 ? "" : " (and at " + count + " more)";
  }
}
