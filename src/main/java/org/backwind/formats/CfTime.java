package org.backwind.formats;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Times counted as in section 4.4 of the CF conventions: "hours since 2019-01-01".
 *
 * @param originMillis since 1970 in the same calendar
 * @param noLeap whether every year has 365 days
 */
record CfTime(double unitMillis, long originMillis, boolean noLeap) {
  private static final long DAY = 86_400_000;
  private static final int COMMON_YEAR = 1970;
  private static final double FARTHEST_MILLIS = 1e15;
  private static final Pattern UNITS =
      Pattern.compile("(?i)([a-z]+?)s? +since +0*(\\d{1,4})(-.{1,60})");
  private static final Set<String> MIXED = Set.of("", "standard", "gregorian");
  private static final Set<String> NO_LEAP = Set.of("noleap", "365_day");
  private static final Map<String, Double> MILLIS =
      Map.ofEntries(
          Map.entry("nanosecond", 1e-6),
          Map.entry("microsecond", 1e-3),
          Map.entry("millisecond", 1.0),
          Map.entry("second", 1e3),
          Map.entry("sec", 1e3),
          Map.entry("s", 1e3),
          Map.entry("minute", 6e4),
          Map.entry("min", 6e4),
          Map.entry("hour", 36e5),
          Map.entry("hr", 36e5),
          Map.entry("h", 36e5),
          Map.entry("day", 864e5),
          Map.entry("d", 864e5));

  /** Null unless the values are times with a place in the real calendar, as 30 February is not. */
  static @Nullable CfTime of(String units, String calendarName) {
    Matcher parts = UNITS.matcher(units);
    if (!parts.matches()) {
      return null;
    }
    Double unit = MILLIS.get(parts.group(1).toLowerCase(Locale.ROOT));
    String date = "0".repeat(4 - parts.group(2).length()) + parts.group(2) + parts.group(3);
    OffsetDateTime origin = Dates.parse(date, Dates.Order.DAY_FIRST);
    String calendar = calendarName.toLowerCase(Locale.ROOT);
    if (unit == null || origin == null) {
      return null;
    }
    long day;
    if (MIXED.contains(calendar)) {
      day = mixedEpochDay(origin.toLocalDate());
    } else if (NO_LEAP.contains(calendar)) {
      int dayOfYear = MonthDay.from(origin).atYear(COMMON_YEAR).getDayOfYear();
      day = 365L * (origin.getYear() - COMMON_YEAR) + dayOfYear - 1;
    } else if (calendar.equals("proleptic_gregorian")) {
      day = origin.toLocalDate().toEpochDay();
    } else {
      return null;
    }
    long timeOfDay = origin.with(LocalDate.EPOCH).toInstant().toEpochMilli();
    return new CfTime(unit, day * DAY + timeOfDay, NO_LEAP.contains(calendar));
  }

  /** Dates before October 1582 are Julian, which moves an origin of 1-1-1 by two days. */
  private static long mixedEpochDay(LocalDate date) {
    var calendar = new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);
    calendar.clear();
    calendar.set(date.getYear(), date.getMonthValue() - 1, date.getDayOfMonth());
    return calendar.getTimeInMillis() / DAY;
  }

  /** ISO 8601 to the millisecond, which absorbs the rounding of fractional days; NaN is empty. */
  String format(double value) {
    if (Double.isNaN(value)) {
      return "";
    }
    if (Math.abs(value * unitMillis) > FARTHEST_MILLIS) {
      throw new DateTimeException(Double.toString(value));
    }
    long millis = originMillis + Math.round(value * unitMillis);
    if (noLeap) {
      long day = Math.floorDiv(millis, DAY);
      LocalDate date =
          LocalDate.ofYearDay(COMMON_YEAR, Math.floorMod(day, 365) + 1)
              .plusYears(Math.floorDiv(day, 365));
      millis = date.toEpochDay() * DAY + Math.floorMod(millis, DAY);
    }
    return Instant.ofEpochMilli(millis).toString();
  }
}
