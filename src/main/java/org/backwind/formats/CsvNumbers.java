package org.backwind.formats;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** The two conventions for writing a number, by their decimal mark. */
enum CsvNumbers {
  POINT('.', ','),
  COMMA(',', '.');

  private static final int LONGEST = 400;
  private static final Set<String> MISSING =
      Set.of(
          "", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "nat", "null", "none", "-", "--", "–",
          "—");
  private static final Pattern INFINITY = Pattern.compile("(?i)[+-]?inf(inity)?");

  private final char mark;
  private final Pattern grouped;
  private final Pattern groupMark;

  CsvNumbers(char mark, char thousands) {
    this.mark = mark;
    String marks = "[" + thousands + "'’\\h]";
    this.groupMark = Pattern.compile(marks);
    this.grouped =
        Pattern.compile("[+-]?[1-9]\\d{0,2}(?:" + marks + "\\d{3})+(?:[" + mark + "]\\d*)?");
  }

  static boolean isMissing(String cell) {
    return cell.length() <= 4 && MISSING.contains(cell.toLowerCase(Locale.ROOT));
  }

  static boolean isNumber(String cell) {
    return POINT.accepts(cell) || COMMA.accepts(cell);
  }

  boolean accepts(String cell) {
    if (isPlain(cell)) {
      return true;
    }
    String text = cell.replace('−', '-');
    return text.length() <= LONGEST
        && (isPlain(text) || grouped.matcher(text).matches() || INFINITY.matcher(text).matches());
  }

  /** NaN unless this convention accepts the cell. */
  double parse(String cell) {
    if (!accepts(cell)) {
      return Double.NaN;
    }
    String text = cell.replace('−', '-');
    if (!isPlain(text)) {
      if (INFINITY.matcher(text).matches()) {
        return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      }
      text = groupMark.matcher(text).replaceAll("");
    }
    // Fortran writes the exponent of a double with a D.
    return Double.parseDouble(text.replace(mark, '.').replace('D', 'e').replace('d', 'e'));
  }

  /** Sign, digits, mark, digits, exponent. Scanned directly, since every cell of a matrix is. */
  private boolean isPlain(String cell) {
    int start = afterSign(cell, 0);
    int at = afterDigits(cell, start);
    int digits = at - start;
    if (at < cell.length() && cell.charAt(at) == mark) {
      int end = afterDigits(cell, at + 1);
      digits += end - at - 1;
      at = end;
    }
    if (digits > 0 && at < cell.length() && "eEdD".indexOf(cell.charAt(at)) >= 0) {
      int exponent = afterSign(cell, at + 1);
      return exponent < cell.length() && afterDigits(cell, exponent) == cell.length();
    }
    return digits > 0 && at == cell.length();
  }

  private static int afterSign(String cell, int at) {
    return at < cell.length() && (cell.charAt(at) == '-' || cell.charAt(at) == '+') ? at + 1 : at;
  }

  private static int afterDigits(String cell, int from) {
    int at = from;
    while (at < cell.length() && cell.charAt(at) >= '0' && cell.charAt(at) <= '9') {
      at++;
    }
    return at;
  }
}
