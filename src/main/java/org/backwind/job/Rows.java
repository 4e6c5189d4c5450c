package org.backwind.job;

import static org.backwind.job.document.Refusal.need;
import static org.backwind.job.document.Wording.quote;

import java.text.Normalizer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntPredicate;
import org.backwind.job.array.ArrayReader;
import org.backwind.job.array.Axis;
import org.backwind.job.array.Frame;
import org.backwind.job.array.JobArray;
import org.backwind.job.array.Range;
import org.backwind.job.document.Field;
import org.backwind.job.document.Refusal;
import org.backwind.job.formula.Formulas;
import org.backwind.model.Observations;
import org.jspecify.annotations.Nullable;

/** The rows of the observations: how many they are, their order, values, labels and units. */
final class Rows {
  private static final List<String> ROW_WISE =
      List.of("values", "time", "site", "sd", "priorModelled", "offset", "use");

  private final Field observations;
  private final Map<String, @Nullable JobArray> arrays = new HashMap<>();
  private final Frame frame;
  private final @Nullable String units;
  private final double @Nullable [] values;
  private final double @Nullable [] time;
  private final String @Nullable [] site;

  Rows(Field observations, Field sensitivity) {
    this.observations = observations.expect("Observations");
    frame = size(sensitivity);
    units = findUnits();
    values = measured() ? observations.get("values").attempt(this::readValues) : missing();
    time = observations.get("time").optional(this::readTime);
    site = observations.get("site").optional(this::readSite);
    if (time != null && site != null) {
      observations.get("site").check(this::labelBySiteAndTime);
    }
  }

  /** Whether the job gives values, as opposed to simulating them or doing without. */
  boolean measured() {
    return observations.has("values") && !observations.get("values").has("simulate");
  }

  private Frame size(Field sensitivity) {
    List<JobArray> found = new ArrayList<>();
    for (String key : ROW_WISE) {
      Field field = observations.get(key);
      boolean skipped = Formulas.isFormula(field) || (key.equals("values") && !measured());
      JobArray array = skipped ? null : field.optional(this::array);
      if (array != null && array.rank() > 0) {
        found.add(array);
      }
    }
    if (!found.isEmpty()) {
      return frame(found.get(0).field(), found.get(0).size());
    }
    for (Field block : sensitivity.anyEntries()) {
      JobArray array = block.attempt(field -> Sensitivity.oriented(field, null));
      if (array != null && array.rank() > 0) {
        return frame(block, array.axes().get(0).size());
      }
    }
    if (observations.reading().failed()) {
      throw new Refusal();
    }
    return frame(observations, 1);
  }

  private static Frame frame(Field origin, long size) {
    origin.reading().claimVector(origin, size);
    return new Frame((int) size, origin.path() + " has " + size);
  }

  private @Nullable String findUnits() {
    JobArray array = arrays.get(observations.get(measured() ? "values" : "sd").pointer());
    if (!observations.has("units") && array != null) {
      return array.units();
    }
    return observations.get("units").optional(Field::text);
  }

  private double[] readValues(Field field) {
    return numbers(field, Range.FINITE_OR_MISSING, units, row -> false);
  }

  private double[] missing() {
    double[] missing = new double[frame.size()];
    Arrays.fill(missing, Double.NaN);
    return missing;
  }

  private double[] readTime(Field field) {
    JobArray array = array(field);
    int[] order = array.join(frame, "row");
    double[] seconds = JobArray.pick(array.seconds(), order);
    // Times label the rows, so a sensitivity with a time coordinate is paired with them.
    List<Axis> labels = List.of(Axis.labelled(Arrays.asList(JobArray.pick(array.texts(), order))));
    if (frame.order(field, labels) != null) {
      throw field.fault(
          "is in another order than the time coordinate of the values; put both in one order");
    }
    frame.learn(field.path(), labels);
    return seconds;
  }

  /** A site that is spelt in two ways would get two of each error and bias. */
  private String[] readSite(Field field) {
    String[] sites = texts(field);
    Map<String, String> spellings = new HashMap<>();
    for (String name : new LinkedHashSet<>(Arrays.asList(sites))) {
      String plain =
          Normalizer.normalize(name, Normalizer.Form.NFKC).strip().toLowerCase(Locale.ROOT);
      String earlier = spellings.putIfAbsent(plain, name);
      if (earlier != null) {
        throw field.fault(
            "has both %s and %s; spell one site in one way, or give two sites unlike names"
                .formatted(quote(earlier), quote(name)));
      }
    }
    return sites;
  }

  /** In a network the times repeat, and only with the sites do they tell the rows apart. */
  private void labelBySiteAndTime(Field field) {
    String[] sites = need(site);
    double[] seconds = need(time);
    List<Axis> labels =
        List.of(
            Axis.labelled(
                sites.length,
                row -> sites[row] + "/" + Instant.ofEpochMilli(Math.round(seconds[row] * 1000))));
    if (frame.order(field, labels) != null) {
      throw field.fault(
          "and time are in another order than the coordinates of the values; put all in one order");
    }
    frame.learn("observations.site and time", labels);
  }

  /** A field's vector, read once. */
  JobArray array(Field field) {
    if (!arrays.containsKey(field.pointer())) {
      arrays.put(field.pointer(), field.attempt(f -> ArrayReader.read(f).requireVector()));
    }
    return need(arrays.get(field.pointer()));
  }

  /** A number for each row. A row without a value may lack this too, and then has NaN. */
  double[] numbers(Field field, Range range, @Nullable String wanted) {
    return numbers(field, range, wanted, this::isMissing);
  }

  private double[] numbers(
      Field field, Range range, @Nullable String wanted, IntPredicate excused) {
    JobArray array = array(field);
    double[] own = array.numbers(wanted);
    if (array.rank() == 0) {
      range.check(field, own);
    }
    return range.check(field, JobArray.pick(own, array.join(frame, "row")), "row", excused);
  }

  String[] texts(Field field) {
    JobArray array = array(field);
    return JobArray.pick(array.texts(), array.join(frame, "row"));
  }

  /** Whether a row has no value. Nothing more is said of any row if the values are at fault. */
  boolean isMissing(int row) {
    return values == null || (measured() && Double.isNaN(values[row]));
  }

  Field field() {
    return observations;
  }

  Frame frame() {
    return frame;
  }

  @Nullable String units() {
    return units;
  }

  double[] values() {
    return need(values);
  }

  /** The times, for a field that cannot do without them. */
  double[] time(Field user) {
    if (!observations.has("time")) {
      throw user.fault("needs observations.time");
    }
    return need(time);
  }

  Observations.Labels labels() {
    return new Observations.Labels(site, time, units);
  }
}
