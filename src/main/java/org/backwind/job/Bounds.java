package org.backwind.job;

import static org.backwind.job.document.Wording.number;

import java.util.Arrays;
import java.util.function.DoublePredicate;
import org.backwind.job.document.Field;
import org.backwind.job.formula.Parameters;
import org.backwind.job.formula.Parameters.Given;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.KnownZeros;
import org.jspecify.annotations.Nullable;

/** A prior's truncation. A bound that is infinite throughout is the same as none. */
record Bounds(@Nullable Expression lower, @Nullable Expression upper) {
  static Bounds of(Family family, @Nullable Given lower, @Nullable Given upper) {
    if (family == Family.UNIFORM) {
      return new Bounds(null, null);
    }
    if (lower != null && upper != null) {
      Parameters.checkOrder(lower, upper);
    }
    String nothing = "leaves nothing of a " + family.jobName() + ", which lies ";
    if (lower != null && anyKnown(lower, v -> v >= family.supportUpper())) {
      throw lower.place().fault(nothing + "below " + number(family.supportUpper()));
    }
    if (upper != null && anyKnown(upper, v -> v <= family.supportLower())) {
      throw upper.place().fault(nothing + "above " + number(family.supportLower()));
    }
    return new Bounds(unlessOpen(lower), unlessOpen(upper));
  }

  /** Refuses an element that an sd of zero fixes, unless it is known to be within its bounds. */
  static void checkFixed(Field field, Variable variable) {
    Prior prior = variable.prior();
    int[] fixed = prior.truncated() ? variable.fixedElements() : new int[0];
    if (fixed.length == 0) {
      return;
    }
    boolean logs = prior.family() == Family.LOGNORMAL;
    Expression centre = prior.parameters().get(0);
    int[] zeros = KnownZeros.of(centre, variable.size());
    for (int i : fixed) {
      double known = Arrays.binarySearch(zeros, i) >= 0 ? 0 : at(centre, i, Double.NaN);
      double value = logs ? Math.exp(known) : known;
      double least = Double.isNaN(value) ? prior.family().supportLower() : value;
      double greatest = Double.isNaN(value) ? Double.POSITIVE_INFINITY : value;
      if (!(at(prior.lower(), i, Double.NEGATIVE_INFINITY) <= least
          && greatest <= at(prior.upper(), i, Double.POSITIVE_INFINITY))) {
        throw field.fault(
            "has an sd of 0 at element "
                + i
                + ", so its mean there must be a number within its bounds");
      }
    }
  }

  /** NaN for a parameter that is inferred. */
  private static double at(@Nullable Expression bound, int element, double open) {
    return bound == null ? open : bound instanceof Constant known ? known.at(element) : Double.NaN;
  }

  private static boolean anyKnown(Given given, DoublePredicate test) {
    return given.expression() instanceof Constant known
        && Arrays.stream(known.values()).anyMatch(test);
  }

  private static @Nullable Expression unlessOpen(@Nullable Given given) {
    if (given == null
        || (given.expression() instanceof Constant && !anyKnown(given, Double::isFinite))) {
      return null;
    }
    return given.expression();
  }
}
