package org.backwind.job.grid;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** From its start up to its end, in seconds since 1970-01-01 UTC. */
public record Period(double start, double end) {
  /** The period of a field that has no dates. */
  static final Period ALWAYS = new Period(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

  /** Cuts the time that some periods cover into pieces, in each of which none starts or ends. */
  static List<Period> pieces(Collection<Period> periods) {
    List<Period> dated = periods.stream().filter(Period::isDated).distinct().toList();
    double[] cuts =
        dated.stream()
            .flatMapToDouble(p -> DoubleStream.of(p.start, p.end))
            .distinct()
            .sorted()
            .toArray();
    return dated.isEmpty()
        ? List.of(ALWAYS)
        : IntStream.range(1, cuts.length)
            .mapToObj(i -> new Period(cuts[i - 1], cuts[i]))
            .filter(piece -> dated.stream().anyMatch(period -> period.covers(piece)))
            .toList();
  }

  public boolean isDated() {
    return Double.isFinite(start);
  }

  boolean covers(Period other) {
    return start <= other.start && other.end <= end;
  }

  /** ISO 8601; a midnight is written as its date. */
  public static String format(double seconds) {
    return Instant.ofEpochMilli(Math.round(seconds * 1000)).toString().replace("T00:00:00Z", "");
  }
}
