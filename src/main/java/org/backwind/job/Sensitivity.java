package org.backwind.job;

import static org.backwind.job.document.Wording.count;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.backwind.job.array.ArrayReader;
import org.backwind.job.array.Axis;
import org.backwind.job.array.Frame;
import org.backwind.job.array.JobArray;
import org.backwind.job.array.Matrices;
import org.backwind.job.array.MatrixChecks;
import org.backwind.job.array.Range;
import org.backwind.job.array.Units;
import org.backwind.job.document.Field;
import org.backwind.job.formula.Value.Numbers;
import org.backwind.linalg.MatrixSource;
import org.jspecify.annotations.Nullable;

/**
 * One block of a job's {@code sensitivity}, with the observations as its rows.
 *
 * @param rowOrder for each observation, its row; null if that is its own
 */
record Sensitivity(JobArray array, int @Nullable [] rowOrder) {
  private static final Pattern ROW_NAME =
      Pattern.compile(
          "(?i)n?_?(obs|observations?|measure|measurements?|soundings?|receptors?)|time|index");

  static Sensitivity read(Field field, @Nullable Rows rows) {
    JobArray array = oriented(field, rows == null ? null : rows.frame());
    if (array.rank() == 0) {
      Range.FINITE.check(field, array.numbers());
      return new Sensitivity(array, null);
    }
    if (array.rank() == 1 && rows != null && rows.frame().size() == 1) {
      array = array.asRow();
    }
    MatrixSource matrix = array.matrix();
    field.check(f -> MatrixChecks.finite(f, matrix));
    if (rows == null) {
      return new Sensitivity(array, null);
    }
    Frame frame = rows.frame();
    if (matrix.rows() != frame.size() && matrix.columns() == frame.size()) {
      String remedy =
          field.node().isObject()
              ? "change its 'transpose'"
              : "it needs a row for each observation";
      frame.requireSize(
          p -> field.report(p + "; it looks transposed: " + remedy), matrix.rows(), "row");
    }
    List<Axis> rowAxes = array.rowAxes();
    int[] order =
        field.attempt(
            f -> {
              frame.requireSize(f, matrix.rows(), "row");
              return frame.join(f, f.path(), rowAxes);
            });
    return new Sensitivity(array, order);
  }

  /** The array, with the axis of the observations first wherever its file names the dimensions. */
  static JobArray oriented(Field field, @Nullable Frame rows) {
    return ArrayReader.read(field, (axes, stackedSize) -> rowAxis(field, rows, axes, stackedSize));
  }

  private static int rowAxis(
      Field field, @Nullable Frame rows, List<Axis> axes, ToLongFunction<Axis> stackedSize) {
    Predicate<Axis> fits =
        a -> a.name() != null && (rows == null || stackedSize.applyAsLong(a) == rows.size());
    Predicate<Axis> customary =
        axis -> !field.has("transpose") && ROW_NAME.matcher(axis.name()).matches();
    List<Predicate<Axis>> tests =
        List.of(fits.and(axis -> rows != null && rows.names(axis)), fits, fits.and(customary));
    return tests.stream()
        .map(test -> IntStream.range(0, axes.size()).filter(k -> test.test(axes.get(k))).toArray())
        .filter(passing -> passing.length == 1)
        .mapToInt(passing -> passing[0])
        .findFirst()
        .orElse(ArrayReader.UNDECIDED);
  }

  /** The frame that it gives its variable; null for a single number, which fits any. */
  @Nullable Frame columns() {
    long columns = Axis.count(array.columnAxes());
    array.field().reading().limitVector(array.field(), columns);
    String origin = array.field().path() + " has " + count(columns, "column");
    return array.rank() == 0 ? null : new Frame((int) columns, origin);
  }

  /** The matrix that takes its source's elements to the observations, in their units. */
  MatrixSource matrix(Numbers source, Rows rows) {
    Field field = array.field();
    double factor = Units.coefficientFactor(field, array.units(), source.units(), rows.units());
    if (array.rank() == 0) {
      field.reading().claimValues(field, (long) rows.frame().size() * source.size());
      return Matrices.filled(rows.frame().size(), source.size(), factor * array.numbers()[0]);
    }
    source.frame().requireSize(field, Axis.count(array.columnAxes()), "column");
    int[] columnOrder = source.frame().order(field, array.columnAxes());
    return Matrices.scale(Matrices.pick(array.matrix(), rowOrder, columnOrder), factor);
  }
}
