package org.backwind.formats;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * One row of a text table, with the padding taken off its cells.
 *
 * @param line where it starts, from 1
 */
record CsvRow(long line, List<String> cells) {
  /** As a separator, a blank stands for any run of them. */
  static final char BLANKS = ' ';

  private static final String PADDING = " \t\u00a0\u202f\u200b\ufeff";

  /** A spreadsheet's error values and numbered labels start with a hash too. */
  private static final Pattern COMMENT = Pattern.compile("#(?!N/A$|[A-Z/0]+[!?]$|\\d|#+$)");

  /** Passes on every row that is not blank, for as long as the visitor returns true. */
  static void forEach(Source source, char separator, Predicate<CsvRow> visitor) {
    try (CsvReader<CsvRecord> reader =
        CsvReader.builder()
            .fieldSeparator(separator)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
            .trimWhitespacesAroundQuotes(separator != BLANKS)
            .allowUnclosedQuote(false)
            .detectBomHeader(true)
            .build(bounded(source.limits), source.bytes.stream(source.bytes.size()))) {
      for (CsvRecord record : reader) {
        CsvRow row = of(record, separator);
        // pandas writes a missing value in a file of one column as "".
        boolean kept = row.filled() > 0 || record.getFields().equals(List.of(""));
        if (kept && !visitor.test(row)) {
          return;
        }
      }
    } catch (CsvParseException e) {
      Throwable cause = e.getCause();
      if (cause instanceof CancellationException cancelled) {
        throw cancelled;
      }
      throw new FormatException(
          source.name + " is not readable as CSV: " + (cause == null ? e : cause).getMessage(), e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static CsvRecordHandler bounded(FormatLimits limits) {
    int characters = (int) Math.min(1 << 26, limits.heapBytes() / Character.BYTES);
    return CsvRecordHandler.of(
        handler ->
            handler
                .maxFields((int) Math.min(characters, limits.heapBytes() / CsvTable.COLUMN_BYTES))
                .maxFieldSize(characters)
                .maxRecordSize(characters));
  }

  private static CsvRow of(CsvRecord record, char separator) {
    List<String> cells = new ArrayList<>(record.getFieldCount());
    for (String field : record.getFields()) {
      if (separator != BLANKS || !field.isEmpty()) {
        cells.add(StringUtils.strip(field, PADDING));
      }
    }
    return new CsvRow(record.getStartingLineNumber(), cells);
  }

  int width() {
    return cells.size();
  }

  /** Empty past the end of the row. */
  String cell(int column) {
    return column < cells.size() ? cells.get(column) : "";
  }

  int filled() {
    int filled = 0;
    for (String cell : cells) {
      filled += cell.isEmpty() ? 0 : 1;
    }
    return filled;
  }

  boolean isComment() {
    return cell(0).startsWith("#") && COMMENT.matcher(cell(0)).lookingAt();
  }
}
