package org.backwind.formats;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The names of columns, which may carry their units, as in "CH4 (ppb)". */
final class Headings {
  private static final int LONGEST_UNITS = 40;
  private static final Pattern BRACKETED = Pattern.compile("[(\\[]([^()\\[\\]]{0,40})[)\\]]$");
  private static final String SYMBOL =
      "(?:pp[mbt]v?|[pnuµmk]?mol|[nuµmkMGT]?g|[kMG]?t|[ck]?m|s|min|h|hr|day|yr|K|h?Pa|%|°C?|deg\\w*)"
          + "(?:\\^?-?\\d)?";
  private static final Pattern UNITS = Pattern.compile(SYMBOL + "(?:[ /.*]+" + SYMBOL + ")*");

  private Headings() {}

  /** The name in lower case, less its units and the marks between its words. */
  static String plain(String heading) {
    String name = units(heading) == null ? heading : BRACKETED.matcher(heading).replaceFirst("");
    return name.replaceAll("[\\h_]+", " ").strip().toLowerCase(Locale.ROOT);
  }

  /** The units in brackets at the end of a heading; other remarks there are not units. */
  static @Nullable String units(String heading) {
    Matcher bracket = BRACKETED.matcher(heading);
    return bracket.find() ? bareUnits(bracket.group(1).strip()) : null;
  }

  /** The units in a cell of a row of units, with or without brackets. */
  static @Nullable String unitsCell(String cell) {
    return BRACKETED.matcher(cell).matches() ? units(cell) : bareUnits(cell);
  }

  private static @Nullable String bareUnits(String text) {
    return text.length() <= LONGEST_UNITS && UNITS.matcher(text).matches() ? text : null;
  }
}
