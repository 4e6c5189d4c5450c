package org.backwind.formats;

import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.backwind.arrays.DataArray.Kind;
import org.jspecify.annotations.Nullable;

/** What one pass over a column has shown about its cells. */
final class CsvColumn {
  private static final Map<String, Double> BOOLEANS =
      Map.of("true", 1.0, "false", 0.0, "yes", 1.0, "no", 0.0);

  /** A cell that a message can point to. */
  record Cell(long line, String text) {
    @Override
    public String toString() {
      return "'" + StringUtils.abbreviate(text, 60) + "' on line " + line;
    }
  }

  private int numbers;
  private int booleans;
  private int dates;
  private int words;
  private long characters;
  private boolean counting = true;
  private @Nullable Cell firstNonNumber;
  private @Nullable Cell pointOnly;
  private @Nullable Cell commaOnly;
  private @Nullable Cell twoReadings;
  private CsvNumbers convention = CsvNumbers.POINT;
  private @Nullable String doubt;

  void add(int row, long line, String text) {
    characters += text.length();
    counting =
        counting && (text.equals(Integer.toString(row)) || text.equals(Integer.toString(row + 1)));
    boolean point = CsvNumbers.POINT.accepts(text);
    boolean marked = text.indexOf('.') >= 0 || text.indexOf(',') >= 0;
    boolean comma = marked ? CsvNumbers.COMMA.accepts(text) : point;
    if (point || comma) {
      numbers++;
      if (!comma && pointOnly == null) {
        pointOnly = new Cell(line, text);
      } else if (!point && commaOnly == null) {
        commaOnly = new Cell(line, text);
      } else if (point && comma && marked && twoReadings == null) {
        twoReadings = new Cell(line, text);
      }
    } else if (!CsvNumbers.isMissing(text)) {
      firstNonNumber = firstNonNumber == null ? new Cell(line, text) : firstNonNumber;
      if (BOOLEANS.containsKey(text.toLowerCase(Locale.ROOT))) {
        booleans++;
      } else if (Dates.resembles(text)) {
        dates++;
      } else {
        words++;
      }
    }
  }

  /** The convention that this column's own cells prove, if they prove just one. */
  @Nullable CsvNumbers evidence() {
    if (holdsLabels() || (pointOnly == null) == (commaOnly == null)) {
      return null;
    }
    return pointOnly != null ? CsvNumbers.POINT : CsvNumbers.COMMA;
  }

  /**
   * Decides how to read the numbers, once every cell has been added.
   *
   * @param ofFile the one convention that the other columns prove, if any
   */
  void settle(@Nullable CsvNumbers ofFile, char separator) {
    CsvNumbers proven = evidence() != null ? evidence() : ofFile;
    if (pointOnly != null && commaOnly != null) {
      doubt =
          "mixes decimal points, as in "
              + pointOnly
              + ", with decimal commas, as in "
              + commaOnly
              + ".";
    } else if (proven != null) {
      convention = proven;
    } else if (twoReadings != null) {
      // Semicolons part the cells where the comma is the decimal mark.
      convention = separator == ';' ? CsvNumbers.COMMA : CsvNumbers.POINT;
      if (twoReadings.text.contains(separator == ';' ? "." : ",")) {
        doubt =
            "is ambiguous: "
                + twoReadings
                + " may have a decimal mark or a thousands separator. Save it with commas between"
                + " cells, decimal points and no thousands separators.";
      }
    }
  }

  Kind kind() {
    if (dates + words > 0 || (booleans > 0 && numbers > 0)) {
      return Kind.TEXT;
    }
    return booleans > 0 ? Kind.BOOLEAN : Kind.NUMBER;
  }

  /** Why the column gives no numbers, as the end of a sentence; null if it does. */
  @Nullable String obstacle() {
    return kind() == Kind.TEXT ? "holds " + firstNonNumber + ", which is not a number." : doubt;
  }

  /** NaN for a cell that is no number. */
  double parse(String text) {
    return booleans > 0
        ? BOOLEANS.getOrDefault(text.toLowerCase(Locale.ROOT), Double.NaN)
        : convention.parse(text);
  }

  /** Most cells decide, so that one slip does not turn a column of numbers into labels. */
  boolean holdsLabels() {
    return dates + words > numbers + booleans;
  }

  boolean holdsDates() {
    return dates > numbers + booleans + words;
  }

  boolean isEmpty() {
    return characters == 0;
  }

  long characters() {
    return characters;
  }

  /** Whether the cells number the rows, from 0 or from 1. */
  boolean countsRows() {
    return counting;
  }
}
