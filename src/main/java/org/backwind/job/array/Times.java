package org.backwind.job.array;

import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;

import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Times in ISO 8601, as seconds since 1970-01-01 UTC. */
public final class Times {
  /** From a month down to a fraction of a second, and in UTC unless it says otherwise. */
  private static final DateTimeFormatter ISO =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendValue(ChronoField.YEAR, 4)
          .appendPattern("-MM[-dd]['T'HH[:mm[:ss")
          .optionalStart()
          .appendFraction(NANO_OF_SECOND, 1, 9, true)
          .optionalEnd()
          .appendPattern("]]][XXX][XX][X]")
          .parseDefaulting(ChronoField.DAY_OF_MONTH, 1)
          .parseDefaulting(HOUR_OF_DAY, 0)
          .parseDefaulting(MINUTE_OF_HOUR, 0)
          .parseDefaulting(SECOND_OF_MINUTE, 0)
          .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private static final String EPOCH = "1970-01-01";

  private Times() {}

  /** NaN for a text that is not a time. */
  public static double seconds(String text) {
    try {
      OffsetDateTime time = OffsetDateTime.parse(text.strip().replace(' ', 'T'), ISO);
      return time.toEpochSecond() + time.getNano() / 1e9;
    } catch (DateTimeException notATime) {
      return Double.NaN;
    }
  }

  static double[] seconds(String[] texts) {
    // Dates and times of day each recur, and parsing costs far more than looking up.
    Map<String, Double> dates = new HashMap<>();
    Map<String, Double> clocks = new HashMap<>();
    double[] seconds = new double[texts.length];
    for (int i = 0; i < texts.length; i++) {
      String text = texts[i].strip();
      int split = Math.min(text.length(), EPOCH.length());
      seconds[i] =
          dates.computeIfAbsent(text.substring(0, split), Times::seconds)
              + clocks.computeIfAbsent(text.substring(split), clock -> seconds(EPOCH + clock));
    }
    return seconds;
  }
}
