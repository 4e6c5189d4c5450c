package org.backwind.inference.summary;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.backwind.inference.diagnostics.Ordering;
import org.backwind.model.Observations;

/** Groups the rows of the observations by site. */
public final class Sites {
  /** The one site of a job that names none. */
  static final String UNNAMED = "all";

  private Sites() {}

  /** The chosen rows of each site that has any, in order of time. Sites are sorted by name. */
  public static Map<String, int[]> rows(Observations observations, IntPredicate chosen) {
    String[] site = observations.labels().site();
    Map<String, IntStream.Builder> builders = new HashMap<>();
    for (int row = 0; row < observations.rows(); row++) {
      if (chosen.test(row)) {
        builders
            .computeIfAbsent(site == null ? UNNAMED : site[row], s -> IntStream.builder())
            .add(row);
      }
    }
    Map<String, int[]> rows = new TreeMap<>();
    builders.forEach(
        (name, builder) -> rows.put(name, byTime(observations, builder.build().toArray())));
    return rows;
  }

  /** The same observations with other rows in use, perhaps as a network design. */
  static Observations using(Observations old, boolean[] use, boolean design) {
    double[] values = design ? Numbers.missing(old.rows()) : old.values();
    return new Observations(
        old.terms(), values, use, design, old.offset(), old.errors(), old.labels());
  }

  private static int[] byTime(Observations observations, int[] rows) {
    double[] time = observations.labels().time();
    int ordered = 1;
    while (time != null
        && ordered < rows.length
        && time[rows[ordered - 1]] <= time[rows[ordered]]) {
      ordered++;
    }
    if (time == null || ordered == rows.length) {
      return rows;
    }
    double[] times =
        Arrays.stream(rows).mapToDouble(row -> Double.isNaN(time[row]) ? 0 : time[row]).toArray();
    return Arrays.stream(Ordering.of(times).positions()).map(k -> rows[k]).toArray();
  }
}
