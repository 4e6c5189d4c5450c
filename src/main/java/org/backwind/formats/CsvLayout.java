package org.backwind.formats;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Where the table lies in a text file, below any titles and comments.
 *
 * @param header the names of the columns; empty for a bare matrix
 * @param units a row of units below the header; empty if there is none
 * @param firstLine where the values start
 */
record CsvLayout(
    char separator, int width, List<String> header, List<String> units, long firstLine) {

  static CsvLayout of(Source source) {
    return new Finder(CsvSample.of(source)).find();
  }

  /** Tells names from values by the columns that mostly hold numbers or dates. */
  private static final class Finder {
    private static final int LONGEST_PREAMBLE = 50;

    private final CsvSample sample;
    private final List<CsvRow> rows;
    private final int[] valueColumns;
    private final long usedColumns;

    Finder(CsvSample sample) {
      this.sample = sample;
      this.rows = sample.body();
      this.valueColumns = IntStream.range(0, sample.width()).filter(this::holdsValues).toArray();
      this.usedColumns =
          IntStream.range(0, sample.width())
              .filter(column -> rows.stream().anyMatch(row -> !row.cell(column).isEmpty()))
              .count();
    }

    private boolean holdsValues(int column) {
      List<String> cells =
          rows.stream()
              .skip(rows.size() / 2)
              .map(row -> row.cell(column))
              .filter(cell -> !CsvNumbers.isMissing(cell))
              .toList();
      return !cells.isEmpty()
          && 2 * cells.stream().filter(CsvSample::isValue).count() >= cells.size();
    }

    CsvLayout find() {
      for (int at = afterPreamble(); at < rows.size(); at++) {
        CsvRow row = rows.get(at);
        if (isHeader(row) && !(row.filled() < usedColumns && isHeaderBelow(at))) {
          return withHeader(at);
        }
        if (isData(row) && !precedesHeader(at)) {
          return isNumbered(at)
              ? layout(row.cells(), List.of(), row.line() + 1)
              : layout(commentedHeader(row), List.of(), row.line());
        }
      }
      return layout(List.of(), List.of(), 0);
    }

    /** Lines such as "Height,100" pass for a table, until a blank line and a new header follow. */
    private int afterPreamble() {
      for (int at = 1;
          valueColumns.length > 0 && at < Math.min(LONGEST_PREAMBLE, rows.size() - 1);
          at++) {
        CsvRow row = rows.get(at);
        if (row.line() > rows.get(at - 1).line() + 1
            && row.filled() == usedColumns
            && isHeader(row)
            && !isUnits(row)
            && isData(rows.get(at + 1))
            && rows.stream().limit(at).noneMatch(above -> above.cells().equals(row.cells()))) {
          return at;
        }
      }
      return 0;
    }

    private CsvLayout withHeader(int first) {
      int at = first;
      // Of several rows of words, the last is the header, unless it gives the units.
      while (valueColumns.length > 0 && at + 1 < rows.size()) {
        CsvRow next = rows.get(at + 1);
        if (isUnits(next)) {
          return layout(rows.get(at).cells(), next.cells(), next.line() + 1);
        }
        if (!isHeader(next) || next.filled() < rows.get(at).filled()) {
          break;
        }
        at++;
      }
      return layout(rows.get(at).cells(), List.of(), rows.get(at).line() + 1);
    }

    private boolean isHeader(CsvRow row) {
      return row.width() >= sample.width() - 1
          && row.filled() >= Math.max(usedColumns - 1, Math.min(usedColumns, 2) - unnamedIndex(row))
          && !row.cell(0).matches("(?i)sep=.?|.*:")
          && hasNoValues(row)
          && (valueColumns.length == 0
              || IntStream.of(valueColumns).anyMatch(c -> !CsvNumbers.isMissing(row.cell(c))));
    }

    private int unnamedIndex(CsvRow row) {
      return row.width() == sample.width() && row.cell(0).isEmpty() ? 1 : 0;
    }

    private boolean hasNoValues(CsvRow row) {
      // A name may be a number, such as a year, when most are not.
      long values = IntStream.of(valueColumns).filter(c -> CsvSample.isValue(row.cell(c))).count();
      long words = IntStream.of(valueColumns).filter(c -> isWord(row.cell(c))).count();
      return values == 0 || (words > values && words > 1);
    }

    private boolean isUnits(CsvRow row) {
      List<String> cells = row.cells().stream().filter(cell -> !cell.isEmpty()).toList();
      long units =
          cells.stream().filter(c -> c.equals("-") || Headings.unitsCell(c) != null).count();
      // A column named "day" or "t" does not make a row of units.
      return hasNoValues(row)
          && sample.width() > 1
          && units > 0
          && 2 * units
              >= cells.stream()
                  .filter(c -> !c.matches("(?i)utc|[(\\[].*|yyyy.*|text|string"))
                  .count()
          && cells.stream()
              .anyMatch(
                  c ->
                      c.equals("-")
                          || (Headings.unitsCell(c) != null && !c.matches("day|t|h|s|min|hr|yr")));
    }

    private boolean isData(CsvRow row) {
      // A short row of numbers is no title, and must be reported rather than skipped.
      return (row.width() == sample.width()
              || (row.width() > 1 && row.cells().stream().allMatch(CsvNumbers::isNumber)))
          && (IntStream.of(valueColumns).anyMatch(c -> CsvSample.isValue(row.cell(c)))
              || row.cells().stream().allMatch(CsvNumbers::isMissing));
    }

    /** A line such as "Year:,2019" above the header is no row of the table. */
    private boolean precedesHeader(int at) {
      return isDoubtful(rows.get(at)) && isHeaderBelow(at);
    }

    /** Whether a fuller row of names comes before the first complete row of values. */
    private boolean isHeaderBelow(int at) {
      return rows.stream()
          .skip(at + 1L)
          .takeWhile(row -> !isData(row) || isDoubtful(row))
          .anyMatch(
              row ->
                  isHeader(row)
                      && !isUnits(row)
                      && row.filled() >= rows.get(at).filled()
                      && (valueColumns.length > 0 || rows.get(at).width() < sample.width()));
    }

    private boolean isDoubtful(CsvRow row) {
      return row.filled() < usedColumns || row.cell(0).endsWith(":") || isWordAmongValues(row);
    }

    private boolean isWordAmongValues(CsvRow row) {
      return IntStream.of(valueColumns).anyMatch(c -> isWord(row.cell(c)));
    }

    /** Whether a row of numbers names the columns: pandas's ",0,1,2" or "0,1,2", or years. */
    private boolean isNumbered(int at) {
      CsvRow row = rows.get(at);
      List<CsvRow> below = rows.subList(at + 1, rows.size());
      if (below.isEmpty() || sample.width() < 2) {
        return false;
      }
      if (row.cell(0).isEmpty() || (isWord(row.cell(0)) && holdsValues(0))) {
        boolean indexed =
            IntStream.range(0, below.size())
                .allMatch(
                    i ->
                        below.get(i).cell(0).equals(Integer.toString(i))
                            || isLabel(below.get(i).cell(0)));
        return indexed && row.filled() >= sample.width() - 1;
      }
      if (isWord(row.cell(0))) {
        return sample.width() > 2
            && row.cell(1).matches("19[5-9]\\d|20\\d\\d")
            && countsUp(row, 1)
            && below.stream().noneMatch(other -> other.cell(1).matches("\\d{4}"));
      }
      return sample.width() > 2
          && row.cell(0).equals("0")
          && countsUp(row, 0)
          && below.stream()
              .flatMap(other -> other.cells().stream())
              .noneMatch(cell -> cell.matches("-?\\d+"));
    }

    private static boolean countsUp(CsvRow row, int from) {
      int offset = Integer.parseInt(row.cell(from)) - from;
      return IntStream.range(from, row.width())
          .allMatch(c -> row.cell(c).equals(Integer.toString(c + offset)));
    }

    /** numpy.savetxt writes its header as a comment. */
    private List<String> commentedHeader(CsvRow firstRow) {
      int at = sample.rows().indexOf(firstRow);
      if (at == 0 || !sample.rows().get(at - 1).isComment()) {
        return List.of();
      }
      List<String> names = new ArrayList<>(sample.rows().get(at - 1).cells());
      names.set(0, names.get(0).replaceFirst("#+\\s*", ""));
      if (sample.separator() == CsvRow.BLANKS) {
        names.remove("");
      }
      return names.size() == sample.width() && names.stream().allMatch(Finder::isWord)
          ? names
          : List.of();
    }

    private CsvLayout layout(List<String> names, List<String> units, long firstLine) {
      List<String> header = new ArrayList<>(names);
      boolean endsEmpty = rows.stream().allMatch(row -> row.cell(sample.width() - 1).isEmpty());
      if (!header.isEmpty() && header.size() == sample.width() - 1 && !endsEmpty) {
        header.add(0, ""); // R's write.table does not name its column of row names.
      }
      return new CsvLayout(sample.separator(), sample.width(), header, units, firstLine);
    }

    private static boolean isLabel(String cell) {
      return !CsvNumbers.isMissing(cell) && !CsvNumbers.isNumber(cell);
    }

    private static boolean isWord(String cell) {
      return !CsvNumbers.isMissing(cell) && !CsvSample.isValue(cell);
    }
  }
}
