package org.backwind.formats;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Month;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The usual spellings of a date, with or without a time. One without a zone is UTC. */
final class Dates {
  /** How to read 01/02/2019. */
  enum Order {
    DAY_FIRST,
    MONTH_FIRST
  }

  private static final int LONGEST = 64;
  private static final String TIME =
      "(?:(?:T|,? +|_)(?<hour>\\d{1,2})(?::?(?<minute>\\d{1,2})(?::?(?<second>\\d{1,2})"
          + "(?:[.,](?<fraction>\\d{1,9})\\d*)?)?)?\\h*(?<half>[AP]M)?)?"
          + " *(?:Z|UTC|GMT)? *(?:(?<sign>[+-])(?<hours>\\d{1,2}):?(?<minutes>\\d\\d)?)?";
  private static final Pattern SPELLED =
      Pattern.compile(
          "(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?<a>\\d{1,4}|[a-z]{3,9})"
              + "(?<mark>[-/. ]) ?(?<b>\\d{1,2}|[a-z]{3,9})(?:[-/. ]|, ) ?(?<c>\\d{4}|\\d{1,2})"
              + TIME);
  private static final Pattern COMPACT =
      Pattern.compile("(?i)(?<a>\\d{4})(?<mark>)(?<b>\\d\\d)(?<c>\\d\\d)(?=T)" + TIME);

  /** Such as the sector code 1.2.10, which is not 01.02.10. */
  private static final Pattern SECTION_NUMBER =
      Pattern.compile("(\\d\\.\\d+|\\d\\d\\.\\d)\\.\\d\\d");

  private Dates() {}

  /** Whether the text has the form of a date, be there such a day or not. */
  static boolean resembles(String text) {
    Matcher parts = match(text);
    return parts != null
        && !SECTION_NUMBER.matcher(text).matches()
        && ((parts.group("a").length() == 4 && isNumber(parts.group("a")))
            ? parts.group("c").length() <= 2
            : parts.group("c").length() >= 2)
        && (isNumber(parts.group("a")) || month(parts.group("a")) > 0)
        && (isNumber(parts.group("b")) || month(parts.group("b")) > 0);
  }

  /** Null if the text is no date in that order. */
  static @Nullable OffsetDateTime parse(String text, Order order) {
    Matcher parts = match(text);
    try {
      return parts == null
          ? null
          : date(parts, order).atStartOfDay().plus(time(parts)).atOffset(zone(parts));
    } catch (DateTimeException | NumberFormatException e) {
      return null;
    }
  }

  private static @Nullable Matcher match(String text) {
    if (text.length() > LONGEST) {
      return null;
    }
    Matcher parts = SPELLED.matcher(text);
    return parts.matches() || parts.usePattern(COMPACT).matches() ? parts : null;
  }

  private static LocalDate date(Matcher parts, Order order) {
    String a = parts.group("a");
    String b = parts.group("b");
    String c = parts.group("c");
    if (isNumber(a) && a.length() == 4) {
      return LocalDate.of(Integer.parseInt(a), month(b), Integer.parseInt(c));
    }
    boolean dotted = parts.group("mark").equals(".");
    boolean monthFirst = !isNumber(a) || (isNumber(b) && !dotted && order == Order.MONTH_FIRST);
    int year = Integer.parseInt(c);
    if (c.length() < 4) {
      // 19/01/13 is a day in 2013 or in 2019, and no other cell can tell.
      if (isNumber(a) && isNumber(b) && !dotted && !monthFirst && Integer.parseInt(a) > 12) {
        throw new DateTimeException("two-digit year");
      }
      year += year < 69 ? 2000 : 1900; // POSIX's pivot
    }
    return LocalDate.of(year, month(monthFirst ? a : b), Integer.parseInt(monthFirst ? b : a));
  }

  /** 24:00, with which loggers end a day, is the next midnight. */
  private static Duration time(Matcher parts) {
    int hour = field(parts, "hour");
    String half = parts.group("half");
    if (half != null) {
      hour = hour % 12 + (half.equalsIgnoreCase("PM") ? 12 : 0);
    }
    String fraction = parts.group("fraction");
    int nanos = fraction == null ? 0 : Integer.parseInt((fraction + "00000000").substring(0, 9));
    LocalTime time =
        LocalTime.of(hour == 24 ? 0 : hour, field(parts, "minute"), field(parts, "second"), nanos);
    return Duration.between(LocalTime.MIDNIGHT, time).plusDays(hour / 24);
  }

  private static ZoneOffset zone(Matcher parts) {
    int sign = "-".equals(parts.group("sign")) ? -1 : 1;
    return ZoneOffset.ofHoursMinutes(sign * field(parts, "hours"), sign * field(parts, "minutes"));
  }

  private static int field(Matcher parts, String name) {
    String digits = parts.group(name);
    return digits == null ? 0 : Integer.parseInt(digits);
  }

  /** From 1; 0 if the text names no month. */
  private static int month(String text) {
    return isNumber(text)
        ? Integer.parseInt(text)
        : Arrays.stream(Month.values())
            .filter(month -> month.name().startsWith(text.toUpperCase(Locale.ROOT)))
            .mapToInt(Month::getValue)
            .findFirst()
            .orElse(0);
  }

  private static boolean isNumber(String part) {
    return Character.isDigit(part.charAt(0));
  }
}
