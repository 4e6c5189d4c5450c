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

  /** Refuses a known parameter that is out of its range. */
  public static void check(Family family, String name, Given given) {
    if (given.expression() instanceof Constant known) {
      range(family, name).check(given.place(), known.values());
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
      Expression mean = parameters.get(0);
      Expression logSd = Expressions.apply(LOG_SD, Expressions.divide(parameters.get(1), mean));
      if (logSd instanceof Constant known
          && !Arrays.stream(known.values()).allMatch(s -> s > 0 && Double.isFinite(s))) {
        throw need(given.get("sd"))
            .place()
            .fault("is too far from the mean in size for a lognormal");
      }
      Expression half =
          Expressions.multiply(Expressions.constant(0.5), Expressions.multiply(logSd, logSd));
      return List.of(Expressions.subtract(Expressions.apply(Operator.LOG, mean), half), logSd);
    }
    return parameters;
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
