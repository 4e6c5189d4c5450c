package org.backwind.job.array;

import java.time.Duration;
import java.time.LocalDateTime;
import java.time.Period;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A positive ISO 8601 duration, such as P1M or P1DT12H, which java.time parses in two halves. */
public record Span(Period period, Duration duration) {
  private static final double LONGEST_SECONDS = 1e4 * ChronoUnit.YEARS.getDuration().toSeconds();

  /** Null for any other text, and for a duration under a millisecond or over 10,000 years. */
  public static @Nullable Span parse(String text) {
    String[] halves = text.toUpperCase(Locale.ROOT).split("T", 2);
    try {
      Span span =
          new Span(
              halves[0].equals("P") ? Period.ZERO : Period.parse(halves[0]),
              halves.length == 1 ? Duration.ZERO : Duration.parse("PT" + halves[1]));
      boolean usable =
          !text.contains("-") && span.seconds() >= 1e-3 && span.seconds() <= LONGEST_SECONDS;
      return usable ? span : null;
    } catch (DateTimeParseException | ArithmeticException notADuration) {
      return null;
    }
  }

  /** Its length, with months and years at their Gregorian means. */
  public double seconds() {
    return (double) period.toTotalMonths() * ChronoUnit.MONTHS.getDuration().toSeconds()
        + (double) period.get(ChronoUnit.DAYS) * ChronoUnit.DAYS.getDuration().toSeconds()
        + duration.toSeconds()
        + duration.toNanosPart() / 1e9;
  }

  /** The start of the interval that holds a time, counting intervals on from an origin. */
  public LocalDateTime startBefore(LocalDateTime time, LocalDateTime origin) {
    long count = (long) (ChronoUnit.MILLIS.between(origin, time) / 1e3 / seconds());
    while (after(origin, count).isAfter(time)) {
      count--;
    }
    while (!after(origin, count + 1).isAfter(time)) {
      count++;
    }
    return after(origin, count);
  }

  private LocalDateTime after(LocalDateTime origin, long count) {
    return origin
        .plusMonths(count * period.toTotalMonths())
        .plusDays(count * period.get(ChronoUnit.DAYS))
        .plus(duration.multipliedBy(count));
  }
}
