package org.backwind.job.array;

import static org.backwind.job.document.Wording.quote;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.MatrixArray;
import org.backwind.job.document.Field;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.Vectors;
import org.jspecify.annotations.Nullable;

/**
 * An array in a job, with the field that gives it. The values are in C order over the axes.
 *
 * @param axes none for a single value, which repeats to fit
 */
public record JobArray(Field field, DataArray data, List<Axis> axes, @Nullable String units) {
  public int rank() {
    return axes.size();
  }

  public long size() {
    return Axis.count(axes);
  }

  public boolean isText() {
    return data.kind() == DataArray.Kind.TEXT;
  }

  /** Whether it has at most one axis longer than 1. */
  public boolean isVector() {
    return axes.stream().filter(axis -> axis.size() > 1).count() <= 1;
  }

  public JobArray requireVector() {
    if (!isVector()) {
      throw field.fault("must be a vector, and is " + Axis.describe(axes));
    }
    return this;
  }

  public double[] numbers() {
    field.reading().claimVector(field, size());
    return data.numbers();
  }

  public String[] texts() {
    field.reading().claimVector(field, size());
    return data.texts();
  }

  /** Its values in these units. */
  public double[] numbers(@Nullable String wanted) {
    double factor = Units.factor(field, units, wanted, 1);
    return factor == 1 ? numbers() : Arrays.stream(numbers()).map(v -> v * factor).toArray();
  }

  /** Its values as times, in seconds since 1970-01-01 UTC. */
  public double[] seconds() {
    String[] texts = texts();
    double[] seconds = Times.seconds(texts);
    for (int i = 0; i < seconds.length; i++) {
      if (!isText() || Double.isNaN(seconds[i])) {
        throw field.fault(
            "has %s at position %d, which is not an ISO 8601 time such as 2019-01-31T12:00:00Z"
                .formatted(quote(texts[i]), i));
      }
    }
    return seconds;
  }

  /** For each element of a frame, its position in this array; null if that is its own. */
  public int @Nullable [] join(Frame frame, String noun) {
    if (rank() == 0) {
      field.reading().claimVector(field, frame.size());
      return new int[frame.size()];
    }
    frame.requireSize(field, size(), noun);
    return frame.join(field, field.path(), axes);
  }

  public static double[] pick(double[] values, int @Nullable [] order) {
    return order == null ? values : Vectors.pick(values, order);
  }

  public static String[] pick(String[] values, int @Nullable [] order) {
    return order == null
        ? values
        : Arrays.stream(order).mapToObj(i -> values[i]).toArray(String[]::new);
  }

  /** The first axis as rows, and the others as columns. */
  public MatrixSource matrix() {
    return data.matrix();
  }

  public List<Axis> rowAxes() {
    return axes.subList(0, Math.min(1, rank()));
  }

  public List<Axis> columnAxes() {
    return axes.subList(Math.min(1, rank()), rank());
  }

  /** The array with one of its axes moved to the front. */
  JobArray withRowAxis(int axis) {
    List<Axis> moved = new ArrayList<>(axes);
    moved.add(0, moved.remove(axis));
    return with(data.matrix(axis), moved);
  }

  /** Another array in the same field and units. */
  JobArray with(MatrixSource matrix, List<Axis> newAxes) {
    int[] shape = newAxes.stream().mapToInt(Axis::size).toArray();
    return new JobArray(field, new MatrixArray(matrix, shape), newAxes, units);
  }

  /** The array as a matrix with a single row. */
  public JobArray asRow() {
    List<Axis> row = new ArrayList<>(axes);
    row.add(0, Axis.plain(1));
    double[] values = numbers();
    return with(MatrixSource.of(1, values.length, values), row);
  }
}
