package org.backwind.job.array;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.backwind.arrays.DataArray;
import org.jspecify.annotations.Nullable;

/** One dimension of an array, with its name and labels if it has them. Labels are read lazily. */
public final class Axis {
  private static final Pattern TIME_NAME =
      Pattern.compile("t|.*(time|date|period|month|week|year|day|hour|step)s?");
  private static final Pattern FRACTION = Pattern.compile("-?\\d{1,20}\\.\\d{1,20}(E-?\\d{1,3})?");

  private final @Nullable String name;
  private final int size;
  private final @Nullable String fileId;
  private final @Nullable Supplier<List<String>> reader;
  private @Nullable List<String> labels;
  private @Nullable List<Object> keys;

  private Axis(
      @Nullable String name,
      int size,
      @Nullable String fileId,
      @Nullable Supplier<List<String>> reader) {
    this.name = name;
    this.size = size;
    this.fileId = fileId;
    this.reader = reader;
  }

  public static Axis plain(int size) {
    return new Axis(null, size, null, null);
  }

  public static Axis labelled(List<String> labels) {
    return new Axis(null, labels.size(), null, () -> labels);
  }

  /** With labels that are made only if they are needed. */
  public static Axis labelled(int size, IntFunction<String> label) {
    return new Axis(null, size, null, () -> IntStream.range(0, size).mapToObj(label).toList());
  }

  static List<Axis> of(DataArray array, @Nullable String fileId) {
    int[] shape = array.shape();
    List<String> names = array.dimensions();
    return IntStream.range(0, shape.length)
        .mapToObj(
            k -> {
              DataArray coordinate = array.coordinate(k);
              return new Axis(
                  names.isEmpty() ? null : names.get(k),
                  shape[k],
                  fileId,
                  coordinate == null ? null : () -> Arrays.asList(coordinate.texts()));
            })
        .toList();
  }

  /** Axes laid end to end. Labels that only count each part from 0 are dropped. */
  static Axis joined(List<Axis> parts, int size) {
    boolean labelled = parts.stream().allMatch(Axis::labelled) && !parts.get(0).counts();
    return new Axis(
        parts.get(0).name,
        size,
        null,
        labelled ? () -> parts.stream().flatMap(part -> part.labels().stream()).toList() : null);
  }

  Axis pick(int[] positions) {
    return new Axis(
        name,
        positions.length,
        null,
        labelled() ? () -> Arrays.stream(positions).mapToObj(this::label).toList() : null);
  }

  public @Nullable String name() {
    return name;
  }

  public int size() {
    return size;
  }

  public boolean labelled() {
    return reader != null;
  }

  /** Its label, or else its position. */
  String label(int position) {
    return labelled() ? labels().get(position) : Integer.toString(position);
  }

  List<String> labels() {
    if (labels == null) {
      labels = Objects.requireNonNull(reader).get();
    }
    return labels;
  }

  private boolean counts() {
    return IntStream.range(0, size).allMatch(i -> label(i).equals(Integer.toString(i)));
  }

  /** The labels in a form that is equal for two spellings of a time, or two precisions. */
  List<Object> keys() {
    if (keys == null) {
      keys = placesAndTimes();
    }
    if (keys == null) {
      double[] seconds = holdsTimes() ? Times.seconds(labels().toArray(String[]::new)) : null;
      keys =
          IntStream.range(0, size)
              .mapToObj(i -> key(label(i), seconds == null ? Double.NaN : seconds[i]))
              .toList();
    }
    return keys;
  }

  /** The keys of labels such as {@code TAC/2019-01-31T12:00}, either way round; else null. */
  private @Nullable List<Object> placesAndTimes() {
    if (!labels().stream().allMatch(label -> label.indexOf('/') >= 0)) {
      return null;
    }
    List<String[]> parts = labels().stream().map(label -> label.split("/", 2)).toList();
    int time = Double.isNaN(Times.seconds(parts.get(0)[0])) ? 1 : 0;
    if (Double.isNaN(Times.seconds(parts.get(0)[time]))) {
      return null;
    }
    double[] seconds = Times.seconds(parts.stream().map(p -> p[time]).toArray(String[]::new));
    return IntStream.range(0, size)
        .<Object>mapToObj(i -> List.of(parts.get(i)[1 - time], key(parts.get(i)[time], seconds[i])))
        .toList();
  }

  private static Object key(String label, double seconds) {
    if (!Double.isNaN(seconds)) {
      return Math.round(seconds * 1000);
    }
    return FRACTION.matcher(label).matches()
        ? Float.valueOf((float) Double.parseDouble(label))
        : label;
  }

  boolean holdsTimes() {
    return labelled() && !Double.isNaN(Times.seconds(label(0)));
  }

  /** Whether its name or its labels say that it runs through time. */
  public boolean temporal() {
    return (name != null && TIME_NAME.matcher(name.toLowerCase(Locale.ROOT)).matches())
        || holdsTimes();
  }

  public boolean namedAs(Axis other) {
    return name != null && name.equalsIgnoreCase(other.name);
  }

  /** Whether both are one dimension of one file, so that their labels need no comparing. */
  boolean sameAs(Axis other) {
    return fileId != null && fileId.equals(other.fileId) && namedAs(other);
  }

  /** The number of elements over some axes, saturating. */
  public static long count(List<Axis> axes) {
    return (long) axes.stream().mapToDouble(Axis::size).reduce(1, (a, b) -> a * b);
  }

  public static String describe(List<Axis> axes) {
    return String.join(" × ", axes.stream().map(Axis::toString).toList());
  }

  @Override
  public String toString() {
    return name == null ? Integer.toString(size) : name + " (" + size + ")";
  }
}
