package org.backwind.job.array;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A product of powers of units, as atmospheric scientists write them: {@code nmol mol-1}, {@code
 * ppm/(g/s)}, {@code Tg CH4/yr}, {@code 1e-9}. A mole fraction is a dimension of its own, so that
 * ppb is never taken for a plain number.
 *
 * @param fraction the part of the scale that comes from mole fractions and plain numbers
 * @param words the unknown words, such as a species
 */
record Unit(double scale, double fraction, Map<String, Integer> base, Map<String, Integer> words) {
  private static final Unit ONE = new Unit(1, 1, Map.of(), Map.of());
  private static final int LONGEST = 200;
  private static final String FRACTION = "molefraction";
  private static final double DAY = 86_400;

  private static final Pattern MOLE_RATIO =
      Pattern.compile("\\b(\\p{L}*?)mole?(?: ?/ ?mole?\\b| per mole?\\b|[ .*]mole?\\^?-1)");
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<number>\\d+\\.?\\d*(?:[eE][-+]?\\d+)?)(?:\\^(?<exponent>-?\\d{1,2}))?"
              + "|(?<word>[\\p{L}%‰_]+)(?:\\^?(?<power>-?\\d{1,2}))?"
              + "|[/(]|\\)(?:\\^?(?<outer>-?\\d{1,2}))?");
  private static final Map<String, Double> PREFIXES =
      Map.ofEntries(
          Map.entry("", 1.0),
          Map.entry("P", 1e15),
          Map.entry("T", 1e12),
          Map.entry("G", 1e9),
          Map.entry("M", 1e6),
          Map.entry("k", 1e3),
          Map.entry("c", 1e-2),
          Map.entry("m", 1e-3),
          Map.entry("u", 1e-6),
          Map.entry("µ", 1e-6),
          Map.entry("μ", 1e-6),
          Map.entry("n", 1e-9),
          Map.entry("p", 1e-12),
          Map.entry("f", 1e-15),
          Map.entry("micro", 1e-6),
          Map.entry("nano", 1e-9),
          Map.entry("pico", 1e-12));
  private static final Map<String, Unit> SYMBOLS = symbols();

  private static Map<String, Unit> symbols() {
    Map<String, Unit> symbols = new HashMap<>();
    PREFIXES.forEach(
        (prefix, scale) -> {
          define(symbols, scale, "g", prefix + "g");
          define(symbols, scale, "m", prefix + "m");
          define(symbols, scale, "mol", prefix + "mol", prefix + "mole");
          define(symbols, scale, FRACTION, prefix + FRACTION);
        });
    define(symbols, 1e6, "g", "t", "tonne", "tonnes");
    define(symbols, 1e9, "g", "kt");
    define(symbols, 1e12, "g", "Mt");
    define(symbols, 1e15, "g", "Gt");
    define(symbols, 1e-6, FRACTION, "ppm", "ppmv");
    define(symbols, 1e-9, FRACTION, "ppb", "ppbv");
    define(symbols, 1e-12, FRACTION, "ppt", "pptv");
    define(symbols, 1e-15, FRACTION, "ppq");
    define(symbols, 1, "s", "s", "sec", "second", "seconds");
    define(symbols, 60, "s", "min", "minute", "minutes");
    define(symbols, 3600, "s", "h", "hr", "hour", "hours");
    define(symbols, DAY, "s", "d", "day", "days");
    define(symbols, 365 * DAY, "s", "a", "y", "yr", "year", "years");
    for (String word : new String[] {"unitless", "dimensionless", "none"}) {
      symbols.put(word, ONE);
    }
    return Map.copyOf(symbols);
  }

  private static void define(Map<String, Unit> into, double scale, String base, String... names) {
    for (String name : names) {
      into.put(name, new Unit(scale, base.equals(FRACTION) ? scale : 1, Map.of(base, 1), Map.of()));
    }
  }

  static Unit parse(String text) {
    if (text.length() > LONGEST) {
      return word(text);
    }
    String plain =
        text.replace("**", "^")
            .replace('⁻', '-')
            .replace('−', '-')
            .replace('¹', '1')
            .replace('²', '2')
            .replace('³', '3');
    String marked = MOLE_RATIO.matcher(plain).replaceAll("$1" + FRACTION).replace(" per ", "/");
    Unit unit = product(TOKEN.matcher(marked));
    // Files in the CF conventions give a mole fraction as a bare number, such as 1e-9.
    return unit.scale < 1e-5 ? unit.orMoleFraction() : unit;
  }

  /** Reads up to a closing bracket. As in UDUNITS, a slash divides by the next factor alone. */
  private static Unit product(Matcher tokens) {
    Unit unit = ONE;
    int sign = 1;
    while (tokens.find()) {
      String token = tokens.group();
      if (token.startsWith(")")) {
        return unit.pow(power(tokens.group("outer")));
      }
      if (!token.equals("/")) {
        unit = unit.times((token.equals("(") ? product(tokens) : factor(tokens)).pow(sign));
      }
      sign = token.equals("/") ? -1 : 1;
    }
    return unit;
  }

  private static Unit factor(Matcher token) {
    String number = token.group("number");
    if (number != null) {
      double scale = Math.pow(Double.parseDouble(number), power(token.group("exponent")));
      return new Unit(scale, scale, Map.of(), Map.of());
    }
    String word = token.group("word");
    String lower = word.toLowerCase(Locale.ROOT);
    Unit known = SYMBOLS.get(lower.startsWith("pp") ? lower : word);
    return known != null ? known.pow(power(token.group("power"))) : word(token.group());
  }

  private static Unit word(String word) {
    return new Unit(1, 1, Map.of(), Map.of(word.toLowerCase(Locale.ROOT), 1));
  }

  private static int power(@Nullable String digits) {
    return digits == null ? 1 : Integer.parseInt(digits);
  }

  Unit times(Unit other) {
    return new Unit(
        scale * other.scale,
        fraction * other.fraction,
        sum(base, other.base, 1),
        sum(words, other.words, 1));
  }

  Unit pow(int power) {
    return new Unit(
        Math.pow(scale, power),
        Math.pow(fraction, power),
        sum(Map.of(), base, power),
        sum(Map.of(), words, power));
  }

  private static Map<String, Integer> sum(
      Map<String, Integer> a, Map<String, Integer> b, int times) {
    Map<String, Integer> sum = new HashMap<>(a);
    b.forEach((name, power) -> sum.merge(name, times * power, Integer::sum));
    sum.values().removeIf(power -> power == 0);
    return sum;
  }

  boolean isNumber() {
    return base.isEmpty() && words.isEmpty();
  }

  boolean isOne() {
    return scale == 1 && isNumber();
  }

  /** A plain number taken as a mole fraction; any other unit as it is. */
  Unit orMoleFraction() {
    return isNumber() ? new Unit(scale, scale, Map.of(FRACTION, 1), Map.of()) : this;
  }

  /** How many of the other make one of this, or NaN if they measure different things. */
  double in(Unit other) {
    if ((isOne() && other.isMolePerMole()) || (isMolePerMole() && other.isOne())) {
      return 1;
    }
    // One side may leave out the species, but Tg C is not Tg CO2.
    boolean sameWords =
        words.equals(other.words)
            || (!base.isEmpty() && (words.isEmpty() || other.words.isEmpty()));
    return base.equals(other.base) && sameWords ? ratio(scale, other.scale) : Double.NaN;
  }

  /** As {@link #in}, for the mole fractions in the two alone; NaN unless each has one. */
  double fractionIn(Unit other) {
    boolean both = base.getOrDefault(FRACTION, 0) == 1 && other.base.getOrDefault(FRACTION, 0) == 1;
    return both ? ratio(fraction, other.fraction) : Double.NaN;
  }

  private boolean isMolePerMole() {
    return scale == 1 && base.equals(Map.of(FRACTION, 1));
  }

  private static double ratio(double a, double b) {
    double ratio = a / b;
    if (!(ratio > 0 && Double.isFinite(ratio))) {
      return Double.NaN;
    }
    return Math.abs(ratio - 1) < 1e-12 ? 1 : ratio;
  }
}
