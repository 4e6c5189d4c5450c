package org.backwind.job;

import static org.backwind.job.document.Wording.hint;
import static org.backwind.job.document.Wording.quote;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.backwind.job.array.Range;
import org.backwind.job.array.Span;
import org.backwind.job.document.Field;
import org.jspecify.annotations.Nullable;

/**
 * The rows of the observations, grouped by keys such as site and month. Groups are sorted by key,
 * the first key slowest.
 *
 * @param elements each row's group
 */
record Grouping(int[] elements, List<String> labels) {
  private static final int MAX_KEYS = 16;
  private static final List<String> BUILT_IN = List.of("site", "year", "month", "day");

  static Grouping read(Field keys, Rows rows) {
    List<Field> items = keys.items();
    if (items.size() > MAX_KEYS) {
      throw keys.fault("has " + items.size() + " keys; the most is " + MAX_KEYS);
    }
    keys.reading().claimValues(keys, (long) rows.frame().size() * (1 + items.size()));
    return items.stream()
        .map(key -> byKey(key, rows))
        .reduce(Grouping::then)
        .orElse(new Grouping(new int[rows.frame().size()], List.of("0")));
  }

  private static Grouping byKey(Field key, Rows rows) {
    String name = key.text();
    Field groups = rows.field().get("groups");
    if (groups.has(name)) {
      return byLabel(key, groups.get(name), rows);
    }
    return switch (name) {
      case "site" -> byLabel(key, rows.field().get("site"), rows);
      case "year" -> byTime(rows.time(key), t -> midnight(t).withDayOfYear(1), "yyyy".length());
      case "month" ->
          byTime(rows.time(key), t -> midnight(t).withDayOfMonth(1), "yyyy-MM".length());
      case "day" -> byTime(rows.time(key), Grouping::midnight, "yyyy-MM-dd".length());
      default -> bySpan(key, rows);
    };
  }

  private static Grouping byLabel(Field key, Field source, Rows rows) {
    if (!source.present()) {
      throw key.fault("needs " + source.path());
    }
    String[] texts = rows.texts(source);
    double[] numbers =
        rows.array(source).isText() ? null : rows.numbers(source, Range.FINITE_OR_MISSING, null);
    Map<String, Double> rank = new HashMap<>();
    for (int row = 0; row < texts.length; row++) {
      if (texts[row].isEmpty() || (numbers != null && Double.isNaN(numbers[row]))) {
        throw source.fault("is missing at row " + row + ", and " + key.path() + " groups by it");
      }
      rank.put(texts[row], numbers == null ? 0 : numbers[row]);
    }
    Comparator<String> byNumber = Comparator.comparing(text -> rank.getOrDefault(text, 0.0));
    return of(
        Arrays.asList(texts),
        byNumber.thenComparing(Comparator.naturalOrder()),
        Function.identity());
  }

  private static Grouping bySpan(Field key, Rows rows) {
    Span span = Span.parse(key.text());
    if (span == null) {
      List<String> known = new ArrayList<>(BUILT_IN);
      known.addAll(rows.field().get("groups").node().propertyNames());
      throw key.fault(
          "is "
              + quote(key.text())
              + ", which is neither a key nor a duration such as P7D"
              + hint(key.text(), known));
    }
    double[] time = rows.time(key);
    LocalDateTime origin = midnight(utc(Arrays.stream(time).min().orElseThrow()));
    int length =
        span.duration().toNanosPart() == 0 && span.duration().toSeconds() % 86_400 == 0
            ? "yyyy-MM-dd".length()
            : Integer.MAX_VALUE;
    return byTime(time, t -> span.startBefore(t, origin), length);
  }

  private static Grouping byTime(
      double[] time, UnaryOperator<LocalDateTime> start, int labelLength) {
    return of(
        Arrays.stream(time).mapToObj(seconds -> start.apply(utc(seconds))).toList(),
        Comparator.naturalOrder(),
        t -> t.toString().substring(0, Math.min(labelLength, t.toString().length())));
  }

  private static LocalDateTime utc(double seconds) {
    return LocalDateTime.ofInstant(
        Instant.ofEpochMilli(Math.round(seconds * 1000)), ZoneOffset.UTC);
  }

  private static LocalDateTime midnight(LocalDateTime time) {
    return time.truncatedTo(ChronoUnit.DAYS);
  }

  private Grouping then(Grouping inner) {
    long width = inner.labels.size();
    return of(
        IntStream.range(0, elements.length)
            .mapToObj(i -> elements[i] * width + inner.elements[i])
            .toList(),
        Comparator.naturalOrder(),
        pair -> labels.get((int) (pair / width)) + "/" + inner.labels.get((int) (pair % width)));
  }

  private static <K> Grouping of(
      List<K> keys, Comparator<? super K> order, Function<K, String> label) {
    List<K> sorted = keys.stream().distinct().sorted(order).toList();
    Map<K, Integer> positions = new HashMap<>();
    sorted.forEach(key -> positions.put(key, positions.size()));
    return new Grouping(
        keys.stream().mapToInt(key -> positions.getOrDefault(key, 0)).toArray(),
        sorted.stream().map(label).toList());
  }

  /** For each group, the coarser group that holds all its rows; null if one is split. */
  int @Nullable [] within(int[] coarser) {
    int[] holder = new int[labels.size()];
    for (int row = 0; row < elements.length; row++) {
      holder[elements[row]] = coarser[row];
    }
    boolean nested =
        IntStream.range(0, elements.length).allMatch(row -> holder[elements[row]] == coarser[row]);
    return nested ? holder : null;
  }
}
