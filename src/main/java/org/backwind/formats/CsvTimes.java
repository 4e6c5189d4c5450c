package org.backwind.formats;

import java.time.OffsetDateTime;
import java.util.List;
import org.backwind.formats.CsvColumn.Cell;
import org.jspecify.annotations.Nullable;

/** Reads a column of dates, whose cells together must settle whether days or months come first. */
final class CsvTimes {
  private CsvTimes() {}

  /** ISO 8601 instants; a missing one is empty. */
  static String[] read(List<Cell> cells, String what) {
    String[] dayFirst = new String[cells.size()];
    String[] monthFirst = new String[cells.size()];
    Cell notDayFirst = null;
    Cell notMonthFirst = null;
    Cell differing = null;
    for (int i = 0; i < cells.size(); i++) {
      Cell cell = cells.get(i);
      String one = iso(cell, Dates.Order.DAY_FIRST);
      String other = iso(cell, Dates.Order.MONTH_FIRST);
      if (one == null && other == null) {
        throw new FormatException(
            what + " holds " + cell + ", which is no date or is unclear. Write 2019-01-31 12:00.");
      } else if (one == null) {
        notDayFirst = notDayFirst == null ? cell : notDayFirst;
      } else if (other == null) {
        notMonthFirst = notMonthFirst == null ? cell : notMonthFirst;
      } else if (!one.equals(other) && differing == null) {
        differing = cell;
      }
      dayFirst[i] = one == null ? "" : one;
      monthFirst[i] = other == null ? "" : other;
    }
    if (notDayFirst != null && notMonthFirst != null) {
      throw new FormatException(
          what
              + " has the month first in "
              + notDayFirst
              + " but the day in "
              + notMonthFirst
              + ".");
    }
    if (notDayFirst == null && notMonthFirst == null && differing != null) {
      throw new FormatException(
          what
              + " is ambiguous: "
              + differing
              + " may have the day or the month first. Write the year first, as in 2019-01-31.");
    }
    return notDayFirst == null ? dayFirst : monthFirst;
  }

  private static @Nullable String iso(Cell cell, Dates.Order order) {
    if (CsvNumbers.isMissing(cell.text())) {
      return "";
    }
    OffsetDateTime time = Dates.parse(cell.text(), order);
    return time == null ? null : time.toInstant().toString();
  }
}
