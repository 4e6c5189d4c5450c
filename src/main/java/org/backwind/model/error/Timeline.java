package org.backwind.model.error;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.backwind.linalg.Vectors;
import org.backwind.model.ModelError;

/** When each row was observed, and in which series. */
final class Timeline {
  private final int[] series;
  private final double[] hours;

  Timeline(ModelError.Persistence persistence, int[] rows) {
    series = Arrays.stream(rows).map(i -> persistence.series()[i]).toArray();
    hours = Vectors.pick(persistence.hours(), rows);
  }

  /** The rows by series, then by time. */
  int[] order() {
    return IntStream.range(0, series.length)
        .boxed()
        .sorted(Comparator.<Integer>comparingInt(i -> series[i]).thenComparingDouble(i -> hours[i]))
        .mapToInt(i -> i)
        .toArray();
  }

  /** The hours between two rows, or infinity if their series differ. */
  double gap(int i, int j) {
    return series[i] == series[j] ? Math.abs(hours[i] - hours[j]) : Double.POSITIVE_INFINITY;
  }

  static double correlation(double gap, double timescale) {
    return gap == Double.POSITIVE_INFINITY ? 0 : Math.exp(-gap / timescale);
  }

  /** The derivative of a correlation by the timescale. */
  static double slope(double correlation, double gap, double timescale) {
    return correlation == 0 ? 0 : correlation * gap / (timescale * timescale);
  }
}
