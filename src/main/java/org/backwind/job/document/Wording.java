package org.backwind.job.document;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collection;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** The recurring parts of faults' details. */
public final class Wording {
  private static final int LONGEST_QUOTE = 60;
  private static final int LONGEST_LIST = 24;
  private static final int MOST_SEARCHED = 10_000;

  private Wording() {}

  /** The user's own text, cut short. */
  public static String quote(String text) {
    boolean fits = text.codePointCount(0, text.length()) <= LONGEST_QUOTE;
    return "'"
        + (fits ? text : text.substring(0, text.offsetByCodePoints(0, LONGEST_QUOTE)) + "…")
        + "'";
  }

  /** A number to seven digits. */
  public static String number(double value) {
    return number(value, 7);
  }

  public static String number(double value, int digits) {
    if (!Double.isFinite(value)) {
      return Double.toString(value);
    }
    BigDecimal rounded = new BigDecimal(value, new MathContext(digits)).stripTrailingZeros();
    boolean plain = value == 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e7);
    return plain
        ? rounded.toPlainString()
        : rounded.toString().replace("E+", "e").replace('E', 'e');
  }

  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** What follows the news that a word is unknown: the nearest known one, or else the choices. */
  public static String hint(String word, Collection<String> known) {
    String nearest = null;
    // A slip of two letters leaves nothing of a short word.
    int allowed = word.length() <= 3 ? 1 : word.length() <= 8 ? 2 : 3;
    LevenshteinDistance distance = new LevenshteinDistance(allowed);
    String folded = fold(word);
    for (String candidate : known.stream().limit(MOST_SEARCHED).toList()) {
      int edits = distance.apply(folded, fold(candidate));
      if (edits >= 0 && edits <= allowed && edits < folded.length()) {
        nearest = candidate;
        allowed = edits - 1;
      }
    }
    if (nearest != null) {
      return "; did you mean " + quote(nearest) + "?";
    }
    return known.isEmpty() ? "" : "; the choices are " + list(known);
  }

  public static String list(Collection<String> words) {
    String start =
        words.stream().limit(LONGEST_LIST).map(Wording::quote).collect(Collectors.joining(", "));
    int rest = words.size() - LONGEST_LIST;
    return rest > 0 ? start + " and " + rest + " more" : start;
  }

  private static String fold(String word) {
    return word.toLowerCase(Locale.ROOT).replace("_", "");
  }
}
