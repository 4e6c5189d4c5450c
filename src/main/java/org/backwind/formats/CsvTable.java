package org.backwind.formats;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.Elements;
import org.backwind.arrays.Lazy;
import org.backwind.arrays.TextArray;
import org.backwind.formats.CsvColumn.Cell;
import org.jspecify.annotations.Nullable;

/**
 * A text table, read as named columns and as one matrix. Opening it learns what each column holds;
 * values are parsed in later passes, so that a large matrix never lies in the heap.
 */
final class CsvTable {
  /** The heap that one column takes, in a row and in what is known of it. */
  static final int COLUMN_BYTES = 400;

  private static final Pattern SUMMARY = Pattern.compile("(?i)(grand )?totals?:?|sum|mean|average");

  private final Source source;
  private final CsvLayout layout;
  private final List<CsvColumn> columns;
  private int rows;
  private @Nullable CsvRow lastRow;

  private CsvTable(Source source) {
    this.source = source;
    this.layout = CsvLayout.of(source);
    int width = Math.max(layout.width(), layout.header().size());

    this.columns = Stream.generate(CsvColumn::new).limit(width).toList();
    forEachRow(this::add);
    checkEnd();
    source.limits.checkInflated(source.name, 8.0 * rows * width);
    Set<CsvNumbers> proven = new HashSet<>();
    columns.stream().flatMap(column -> Stream.ofNullable(column.evidence())).forEach(proven::add);
    CsvNumbers ofFile = proven.size() == 1 ? proven.iterator().next() : null;
    columns.forEach(column -> column.settle(ofFile, layout.separator()));
  }

  static Contents read(Source source) {
    return new CsvTable(source).contents();
  }

  private void forEachRow(Consumer<CsvRow> visitor) {
    CsvRow.forEach(
        source,
        layout.separator(),
        row -> {
          if (row.line() >= layout.firstLine()
              && !row.isComment()
              && !row.cells().equals(layout.header())) {
            visitor.accept(row);
          }
          return true;
        });
  }

  private void add(CsvRow row) {
    boolean tooLong = row.cells().stream().skip(columns.size()).anyMatch(cell -> !cell.isEmpty());
    // Only separators at the end of a line may be left off, and never all of them.
    boolean tooShort =
        row.width() < layout.width()
            && IntStream.range(row.width(), layout.width())
                .anyMatch(
                    c ->
                        !name(c).isEmpty()
                            || !columns.get(c).isEmpty()
                            || layout.header().isEmpty());
    if (tooLong || tooShort) {
      throw new FormatException(
          "Line %d of %s has %d cells where the table has %d. Complete it, remove it or start it with #."
              .formatted(row.line(), source.name, row.width(), layout.width()));
    }
    for (int c = 0; c < columns.size(); c++) {
      columns.get(c).add(rows, row.line(), row.cell(c));
    }
    rows = Math.incrementExact(rows);
    lastRow = row;
  }

  /** A spreadsheet's row of totals would pass for one more observation. */
  private void checkEnd() {
    if (lastRow == null) {
      throw new FormatException(source.name + " holds no rows of values.");
    }
    CsvRow last = lastRow;
    boolean lacksLabels =
        IntStream.range(0, columns.size())
            .anyMatch(c -> columns.get(c).holdsLabels() && last.cell(c).isEmpty());
    for (int c = 0; c < columns.size(); c++) {
      boolean amongLabels = columns.get(c).holdsLabels() && !columns.get(c).holdsDates();
      if (SUMMARY.matcher(last.cell(c)).matches() && (lacksLabels || !amongLabels)) {
        throw new FormatException(
            "Line %d of %s looks like a summary ('%s') rather than data. Remove it."
                .formatted(lastRow.line(), source.name, lastRow.cell(c)));
      }
    }
  }

  private Contents contents() {
    List<Integer> used = new ArrayList<>(IntStream.range(0, columns.size()).boxed().toList());
    while (used.size() > 1 && isUnused(used.get(used.size() - 1))) {
      used.remove(used.size() - 1);
    }
    while (used.size() > 1 && isUnused(used.get(0))) {
      used.remove(0);
    }
    DataArray matrix = matrix(used);
    Map<String, DataArray> arrays = new LinkedHashMap<>();
    for (int c : used) {
      if (!name(c).isEmpty()) {
        arrays.merge(name(c), column(c), (first, second) -> repeated(c));
      }
    }
    return arrays.isEmpty() ? Contents.of(matrix) : new Contents(arrays, matrix, List.of());
  }

  private boolean isUnused(int c) {
    return name(c).isEmpty() && columns.get(c).isEmpty();
  }

  private String name(int c) {
    return c < layout.header().size() ? layout.header().get(c) : "";
  }

  private String describe(int c) {
    return "Column "
        + (name(c).isEmpty() ? Integer.toString(c + 1) : "'" + name(c) + "'")
        + " of "
        + source.name;
  }

  private DataArray repeated(int c) {
    return CsvArray.refusing(
        new int[] {rows}, source.name + " has two columns named '" + name(c) + "'.");
  }

  private DataArray column(int c) {
    String units = c < layout.units().size() ? Headings.unitsCell(layout.units().get(c)) : null;
    return new CsvArray(
        new int[] {rows},
        columns.get(c).kind(),
        new Lazy<>(() -> numbers(c + 1, List.of(c), rows)),
        new Lazy<>(() -> texts(c)),
        null,
        null,
        units != null ? units : Headings.units(name(c)));
  }

  /** All columns after those that label the rows; a lone column is a vector. */
  private DataArray matrix(List<Integer> used) {
    List<Integer> labels =
        used.stream().takeWhile(this::labelsRows).limit(used.size() - 1L).toList();
    List<Integer> values = used.subList(labels.size(), used.size());
    DataArray rowLabels = labels.size() == 1 ? labelsOf(labels.get(0)) : null;
    if (values.size() == 1) {
      DataArray only = column(values.get(0));
      return new CsvArray(
          only.shape(), only.kind(), () -> only, only::texts, rowLabels, null, only.units());
    }
    int[] shape = {rows, values.size()};
    var numbers = new Lazy<>(() -> numbers(0, values, shape));
    return new CsvArray(
        shape,
        DataArray.Kind.NUMBER,
        numbers,
        () -> numbers.get().texts(),
        rowLabels,
        layout.header().isEmpty()
            ? null
            : TextArray.vector(values.stream().map(this::name).toList()),
        null);
  }

  private boolean labelsRows(int c) {
    return columns.get(c).holdsLabels()
        || (c == 0 && !layout.header().isEmpty() && name(c).isEmpty());
  }

  private @Nullable DataArray labelsOf(int c) {
    return columns.get(c).countsRows() ? null : column(c);
  }

  private DataArray numbers(int index, List<Integer> chosen, int... shape) {
    for (int c : chosen) {
      String obstacle = columns.get(c).obstacle();
      if (obstacle != null) {
        throw new FormatException(describe(c) + " " + obstacle);
      }
    }
    Bytes bytes = source.unpacked(index, 8L * rows * chosen.size(), out -> parse(chosen, out));
    Elements elements = new BinaryElements(bytes, NumberType.FLOAT64, ByteOrder.LITTLE_ENDIAN);
    String name = index == 0 ? Contents.UNNAMED : "column " + index;
    return new StoredArray(source, name, NumberType.FLOAT64, elements, shape, false);
  }

  private void parse(List<Integer> chosen, OutputStream out) {
    ByteBuffer line = ByteBuffer.allocate(8 * chosen.size()).order(ByteOrder.LITTLE_ENDIAN);
    forEachRow(
        row -> {
          line.clear();
          chosen.forEach(c -> line.putDouble(columns.get(c).parse(row.cell(c))));
          try {
            out.write(line.array());
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private String[] texts(int c) {
    source.limits.checkHeap(describe(c), StoredTexts.OVERHEAD * rows + columns.get(c).characters());
    List<Cell> cells = new ArrayList<>(rows);
    forEachRow(row -> cells.add(new Cell(row.line(), row.cell(c))));
    if (columns.get(c).holdsDates()) {
      return CsvTimes.read(cells, describe(c));
    }
    for (Cell cell : cells) {
      if (cell.text().indexOf('\ufffd') >= 0) {
        throw new FormatException(
            describe(c) + " holds " + cell + ", which is not UTF-8. Save the file as UTF-8.");
      }
    }
    return cells.stream().map(Cell::text).toArray(String[]::new);
  }
}
