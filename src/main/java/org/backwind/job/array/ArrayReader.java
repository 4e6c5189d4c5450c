package org.backwind.job.array;

import static org.backwind.job.document.Refusal.need;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.TextArray;
import org.backwind.job.ArraySource.DataFile;
import org.backwind.job.document.Field;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.SparseMatrix;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Reads an array in any of its forms, and leaves its files in the document as ids. */
public final class ArrayReader {
  /** What a chooser of the row axis answers if the dimensions' names do not tell. */
  public static final int UNDECIDED = -1;

  private static final int MAX_FILES = 10_000;

  /** Chooses which of a file's axes to put first. */
  @FunctionalInterface
  public interface RowAxis {
    /**
     * The position of an axis, or {@link ArrayReader#UNDECIDED}.
     *
     * @param stackedSize the length of a named axis, summed over all the files of the array
     */
    int choose(List<Axis> axes, ToLongFunction<Axis> stackedSize);
  }

  private ArrayReader() {}

  public static JobArray read(Field field) {
    return read(field, (axes, stackedSize) -> UNDECIDED);
  }

  /**
   * Reads an array whose orientation its dimensions may decide.
   *
   * @param rowAxis which of a file's axes to put first; it overrules {@code transpose}
   */
  public static JobArray read(Field field, RowAxis rowAxis) {
    if (!field.required().node().isObject()) {
      return checked(field, InlineArrays.read(field), null, null);
    }
    field.expect("ArrayReference");
    List<@Nullable JobArray> attempts = new ArrayList<>();
    for (DataFile file : files(field)) {
      attempts.add(field.attempt(f -> part(f, file)));
    }
    List<JobArray> parts = attempts.stream().map(part -> need(part)).toList();
    List<JobArray> turned = field.attempt(f -> oriented(f, parts, rowAxis));
    JobArray array = stack(need(turned));
    return field.has("columns") ? columns(array, field.get("columns")) : array;
  }

  private static List<DataFile> files(Field field) {
    if (Stream.of("file", "files", "inversion").filter(field::has).count() != 1) {
      throw field.fault("must have exactly one of 'file', 'files' and 'inversion'");
    }
    if (field.has("array") != field.has("inversion")
        || (field.has("array") && field.has("variable"))) {
      throw field.fault("must give 'array' with an 'inversion', and 'variable' with a file");
    }
    if (field.has("inversion")) {
      DataFile copy =
          field
              .reading()
              .source()
              .inversionArray(field.get("inversion").text(), field.get("array").text());
      ((ObjectNode) field.node()).remove(List.of("inversion", "array"));
      field.get("file").set(copy.id());
      return List.of(copy);
    }
    List<Field> names = field.has("file") ? List.of(field.get("file")) : field.get("files").items();
    if (names.isEmpty() || names.size() > MAX_FILES) {
      throw field.get("files").fault("must name from 1 to " + MAX_FILES + " files");
    }
    List<@Nullable DataFile> found = new ArrayList<>();
    names.forEach(name -> found.add(name.attempt(f -> f.reading().file(f.text()))));
    List<DataFile> files = found.stream().map(file -> need(file)).toList();
    if (field.has("file")) {
      field.get("file").set(files.get(0).id());
    } else {
      field.get("files").set(files.stream().map(DataFile::id).toList());
    }
    return files;
  }

  private static JobArray part(Field field, DataFile file) {
    field.reading().use(file);
    DataArray data = file.array(field.has("variable") ? field.get("variable").text() : null);
    String units = field.has("units") ? field.get("units").text() : data.units();
    return checked(field, data, file.id(), units);
  }

  private static List<JobArray> oriented(Field field, List<JobArray> parts, RowAxis rowAxis) {
    boolean transpose = field.get("transpose").flag();
    Map<String, Long> sizes = new HashMap<>();
    for (JobArray part : parts) {
      part.axes().forEach(axis -> sizes.merge(key(axis), (long) axis.size(), Long::sum));
    }
    List<JobArray> turned = new ArrayList<>();
    for (JobArray part : parts) {
      int first =
          part.rank() < 2 ? 0 : rowAxis.choose(part.axes(), a -> sizes.getOrDefault(key(a), 0L));
      if (first == UNDECIDED) {
        first = transpose ? part.rank() - 1 : 0;
      }
      turned.add(first == 0 ? part : part.withRowAxis(first));
    }
    return turned;
  }

  private static String key(Axis axis) {
    return Objects.toString(axis.name(), "");
  }

  private static JobArray checked(
      Field field, DataArray data, @Nullable String fileId, @Nullable String units) {
    List<Axis> axes = Axis.of(data, fileId);
    if (Axis.count(axes) == 0) {
      throw field.fault("is empty");
    }
    for (int k = 0; k < axes.size(); k++) {
      List<Axis> others = new ArrayList<>(axes);
      field.reading().limitVector(field, others.remove(k).size());
      if (Axis.count(others) > Integer.MAX_VALUE) {
        throw field
            .reading()
            .pastLimit(field, "is " + Axis.describe(axes) + ", which is too large");
      }
    }
    return new JobArray(field, data, axes, units == null || units.isBlank() ? null : units.strip());
  }

  private static JobArray stack(List<JobArray> parts) {
    JobArray first = parts.get(0);
    if (parts.size() == 1) {
      return first;
    }
    Field files = first.field().get("files");
    List<Axis> rowAxes =
        parts.stream().map(part -> part.rank() == 0 ? Axis.plain(1) : part.axes().get(0)).toList();
    long rows = rowAxes.stream().mapToLong(Axis::size).sum();
    files.reading().limitVector(files, rows);
    List<Axis> axes = new ArrayList<>(first.columnAxes());
    axes.add(0, Axis.joined(rowAxes, (int) rows));
    if (parts.stream().anyMatch(JobArray::isText) && parts.stream().allMatch(p -> p.rank() <= 1)) {
      String[] texts =
          parts.stream().map(JobArray::texts).flatMap(Arrays::stream).toArray(String[]::new);
      return new JobArray(first.field(), TextArray.vector(texts), axes, null);
    }
    List<Field> items = files.items();
    long width = Axis.count(first.columnAxes());
    Frame columns = new Frame((int) width, items.get(0).path() + " has " + width);
    String units =
        parts.stream().map(JobArray::units).filter(Objects::nonNull).findFirst().orElse(null);
    List<MatrixSource> matrices = new ArrayList<>();
    for (int k = 0; k < parts.size(); k++) {
      JobArray part = parts.get(k);
      Field item = items.get(k);
      columns.requireSize(item, Axis.count(part.columnAxes()), "column");
      if (part.matrix() instanceof SparseMatrix sparse) {
        item.reading().claimValues(item, 3L * sparse.entries());
      }
      int[] order = columns.join(item, item.path(), part.columnAxes());
      double factor = Units.factor(item, part.units(), units, 1);
      matrices.add(Matrices.scale(Matrices.pick(part.matrix(), null, order), factor));
    }
    return new JobArray(first.field(), first.data(), axes, units)
        .with(Matrices.stack(matrices), axes);
  }

  private static JobArray columns(JobArray array, Field range) {
    List<Field> ends = range.items();
    if (ends.size() != 2) {
      throw range.fault("must be [from, to], where 'to' is the first column not taken");
    }
    if (array.rank() < 2) {
      throw range.fault("needs a matrix, and the array has " + array.rank() + " dimension");
    }
    long width = Axis.count(array.columnAxes());
    long from = ends.get(0).integer(0, Integer.MAX_VALUE);
    long to = ends.get(1).integer(0, Integer.MAX_VALUE);
    if (from >= to || to > width) {
      throw range.fault(
          "is [%d, %d), but the matrix has the columns [0, %d)".formatted(from, to, width));
    }
    range.reading().claimVector(range, to - from);
    int[] taken = IntStream.range((int) from, (int) to).toArray();
    Axis axis = array.rank() == 2 ? array.axes().get(1).pick(taken) : Axis.plain(taken.length);
    return array.with(
        Matrices.pick(array.matrix(), null, taken), List.of(array.axes().get(0), axis));
  }
}
