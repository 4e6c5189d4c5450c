package org.backwind.job.formula;

import static org.backwind.job.document.Refusal.need;
import static org.backwind.job.document.Wording.number;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.backwind.job.array.Range;
import org.backwind.job.document.Place;
import org.backwind.job.document.Refusal;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.KnownZeros;
import org.backwind.model.expression.Operator;
import org.backwind.model.expression.ScalarFunction;

/** A distribution's parameters by name, whether a prior or a condition gives them. */
public final class Parameters {
  /** Those that have the units of the values that the distribution describes. */
  public static final Set<String> IN_OWN_UNITS =
      Set.of("mean", "sd", "location", "scale", "lower", "upper");

  /** Probabilities that were rounded, or kept in single precision, sum to 1 this closely. */
  private static final double SUM_TOLERANCE = 1e-4;

  private static final List<String> MOMENTS = List.of("mean", "sd");

  /** √log(1 + r²), the sd of the log of a lognormal whose sd is r times its mean. */
  private static final ScalarFunction LOG_SD =
      (element, x, partials) -> {
        double r = x[0];
        double logSd = r > 0 ? Math.sqrt(Math.log1p(r * r)) : Double.NaN;
        partials[0] = r / (1 + r * r) / logSd;
        return logSd;
      };

  /** One parameter, and where it is written. */
  public record Given(Place place, Expression expression) {}

  private Parameters() {}

  /** The names that a family needs, going by those present: a lognormal has two sets. */
  public static List<String> names(Family family, Set<String> present) {
    boolean logs = present.contains("logMean") || present.contains("logSd");
    return family == Family.LOGNORMAL && !logs ? MOMENTS : family.parameters();
  }

  public static Range range(Family family, String name) {
    return switch (name) {
      case "mean" -> family == Family.NORMAL ? Range.FINITE : Range.POSITIVE;
      case "logMean", "location" -> Range.FINITE;
      case "lower", "upper" -> family == Family.UNIFORM ? Range.FINITE : Range.NUMBER;
      case "probabilities" -> Range.NOT_NEGATIVE;
      default -> Range.POSITIVE;
    };
  }

  /**
   * In a prior, an sd of zero fixes an element at its mean, which a lognormal's may then be too.
   */
  public static Range rangeInPrior(Family family, String name) {
    Range range = range(family, name);
    boolean fixable = family == Family.NORMAL || family == Family.LOGNORMAL;
    return fixable && range == Range.POSITIVE ? Range.NOT_NEGATIVE : range;
  }

  /** Refuses a known parameter that is out of its range. */
  public static void check(Range range, Given given) {
    if (given.expression() instanceof Constant known) {
      range.check(given.place(), known.values());
    }
  }

  /** The parameters in the model's order and form. Every one of {@link #names} is given. */
  public static List<Expression> arrange(Family family, Map<String, Given> given) {
    List<String> names = names(family, given.keySet());
    List<Expression> parameters = new ArrayList<>();
    names.forEach(name -> parameters.add(need(given.get(name)).expression()));
    if (family == Family.UNIFORM) {
      checkOrder(need(given.get("lower")), need(given.get("upper")));
    } else if (family == Family.CATEGORICAL) {
      return List.of(normalised(need(given.get("probabilities"))));
    } else if (family == Family.LOGNORMAL && names.equals(MOMENTS)) {
      return logMoments(need(given.get("mean")), need(given.get("sd")));
    }
    return parameters;
  }

  private static List<Expression> logMoments(Given mean, Given sd) {
    int size = Math.max(mean.expression().size(), sd.expression().size());
    int[] fixed = KnownZeros.of(sd.expression(), size);
    int[] absent = KnownZeros.of(mean.expression(), size);
    for (int i : absent) {
      if (Arrays.binarySearch(fixed, i) < 0) {
        String where = size == 1 ? "" : " at element " + i;
        throw mean.place().fault("is 0" + where + ", but must be positive unless the sd is 0 too");
      }
    }
    // The zeros are kept out of the formulas, where they would make the derivatives NaN.
    Expression positive = KnownZeros.with(mean.expression(), size, absent, 1);
    Expression ratio = Expressions.divide(sd.expression(), positive);
    Expression logSd = Expressions.apply(LOG_SD, KnownZeros.with(ratio, size, fixed, 1));
    if (logSd instanceof Constant known
        && !Arrays.stream(known.values()).allMatch(s -> s > 0 && Double.isFinite(s))) {
      throw sd.place().fault("is too far from the mean in size for a lognormal");
    }
    logSd = KnownZeros.with(logSd, size, fixed, 0);
    Expression half =
        Expressions.multiply(Expressions.constant(0.5), Expressions.multiply(logSd, logSd));
    Expression logMean = Expressions.subtract(Expressions.apply(Operator.LOG, positive), half);
    return List.of(KnownZeros.with(logMean, size, absent, Double.NEGATIVE_INFINITY), logSd);
  }

  /** Refuses known bounds that leave nothing between them. */
  public static void checkOrder(Given lower, Given upper) {
    if (lower.expression() instanceof Constant low && upper.expression() instanceof Constant high) {
      int size = Math.max(low.size(), high.size());
      for (int i = 0; i < size; i++) {
        if (!(low.at(i) < high.at(i))) {
          throw outOfOrder(
              upper.place(), low.at(i), high.at(i), size == 1 ? "" : " at element " + i);
        }
      }
    }
  }

  private static Refusal outOfOrder(Place upper, double low, double high, String where) {
    return upper.fault(
        "is %s%s, but must be above the lower bound, %s"
            .formatted(number(high), where, number(low)));
  }

  private static Expression normalised(Given probabilities) {
    Expression sum = Expressions.sum(probabilities.expression());
    if (sum instanceof Constant known && !(Math.abs(known.at(0) - 1) <= SUM_TOLERANCE)) {
      throw probabilities.place().fault("must sum to 1, not " + number(known.at(0)));
    }
    return Expressions.divide(probabilities.expression(), sum);
  }
}
