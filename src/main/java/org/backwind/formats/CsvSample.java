package org.backwind.formats;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of a text table, split by the separator that suits them best.
 *
 * @param rows comments included
 * @param width the commonest number of cells in a row
 */
record CsvSample(char separator, List<CsvRow> rows, int width) {
  /** In order of preference: commas also occur in numbers, and blanks in labels and dates. */
  private static final List<Character> SEPARATORS = List.of('\t', ';', '|', ',', CsvRow.BLANKS);

  private static final int ROWS = 500;
  private static final int CELLS = 200_000;
  private static final int LEAST_ROWS = 8;

  static CsvSample of(Source source) {
    CsvSample best = null;
    CsvSample unsplit = null;
    FormatException failure = null;
    for (char separator : SEPARATORS) {
      try {
        CsvSample sample = read(source, separator);
        if (sample.width == 1 && separator != CsvRow.BLANKS) {
          unsplit = unsplit == null ? sample : unsplit;
        } else if (sample.isPlausible() && (best == null || sample.isBetterThan(best))) {
          best = sample;
        }
      } catch (FormatException e) {
        // Quotes that are sound under one separator are not under another.
        failure = failure == null || separator == ',' ? e : failure;
      }
    }
    return choose(source, best, unsplit, failure);
  }

  private static CsvSample choose(
      Source source,
      @Nullable CsvSample best,
      @Nullable CsvSample unsplit,
      @Nullable FormatException failure) {
    if (unsplit != null && (best == null || unsplit.isOneColumnRatherThan(best))) {
      return unsplit;
    }
    if (best != null) {
      return best;
    }
    throw failure != null ? failure : new FormatException(source.name + " holds no values.");
  }

  private static CsvSample read(Source source, char separator) {
    List<CsvRow> rows = new ArrayList<>();
    CsvRow.forEach(
        source,
        separator,
        new Predicate<>() {
          private long cells;

          @Override
          public boolean test(CsvRow row) {
            if (row.cells().stream().anyMatch(cell -> cell.indexOf(0) >= 0)) {
              throw new FormatException(
                  source.name + " is not a .npy, .npz or netCDF file, nor a table of UTF-8 text.");
            }
            // Of a run of comments only the last can matter, as a header.
            if (row.isComment() && !rows.isEmpty() && rows.get(rows.size() - 1).isComment()) {
              rows.remove(rows.size() - 1);
            } else {
              cells += row.cells().stream().mapToLong(cell -> 1 + cell.length() / 32).sum();
            }
            rows.add(row);
            return rows.size() < LEAST_ROWS || (rows.size() < ROWS && cells < CELLS);
          }
        });
    List<CsvRow> body = rows.stream().filter(row -> !row.isComment()).toList();
    int width =
        // Titles come first, so the later rows count twice.
        Stream.concat(body.stream(), body.stream().skip(body.size() / 2))
            .collect(Collectors.groupingBy(CsvRow::width, Collectors.counting()))
            .entrySet()
            .stream()
            .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry::getKey))
            .map(Map.Entry::getKey)
            .orElse(0);
    return new CsvSample(separator, rows, width);
  }

  /** The rows that are not comments. */
  List<CsvRow> body() {
    return rows.stream().filter(row -> !row.isComment()).toList();
  }

  static boolean isValue(String cell) {
    return CsvNumbers.isNumber(cell) || Dates.resembles(cell);
  }

  /** White space that follows commas is padding, and blanks part numbers rather than words. */
  private boolean isPlausible() {
    if (width < 2) {
      return false;
    }
    CsvRow last =
        body().stream()
            .filter(row -> row.width() == width)
            .max(Comparator.comparing(CsvRow::line))
            .orElseThrow();
    return !Character.isWhitespace(separator)
        || (last.cells().stream().noneMatch(cell -> cell.endsWith(",") || cell.endsWith(";"))
            && (separator != CsvRow.BLANKS
                || last.cells().stream().anyMatch(CsvNumbers::isNumber)));
  }

  private boolean isBetterThan(CsvSample other) {
    return separator != CsvRow.BLANKS && share() > other.share() && !other.headsItsRows();
  }

  private double share() {
    return body().stream().mapToDouble(row -> row.width() == width ? 1 : 0).average().orElse(0);
  }

  /** Whether a row of names as wide as the table comes before its values. */
  private boolean headsItsRows() {
    return body().stream()
        .takeWhile(
            row -> row.width() != width || row.cells().stream().noneMatch(CsvSample::isValue))
        .anyMatch(row -> row.width() == width && row.filled() > 1);
  }

  /** "1 Jan 2019" is one value, and so is 1,5 or "Site 1" below a header of one word. */
  private boolean isOneColumnRatherThan(CsvSample split) {
    if (split.separator != CsvRow.BLANKS && split.headsItsRows()) {
      return false;
    }
    List<String> cells = body().stream().map(row -> row.cell(0)).toList();
    boolean headed = split.body().get(0).width() == 1 && !isValue(cells.get(0));
    return cells.stream()
            .skip(1)
            .allMatch(
                cell ->
                    CsvNumbers.isMissing(cell)
                        || Dates.resembles(cell)
                        || (headed && CsvNumbers.COMMA.accepts(cell))
                        || (headed
                            && split.separator == CsvRow.BLANKS
                            && Character.isLetter(cell.charAt(0))
                            && !split.headsItsRows()))
        && cells.size() > 1;
  }
}
