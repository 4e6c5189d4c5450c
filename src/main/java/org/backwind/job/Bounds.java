package org.backwind.job;

import static org.backwind.job.document.Wording.number;

import java.util.Arrays;
import java.util.function.DoublePredicate;
import org.backwind.job.formula.Parameters;
import org.backwind.job.formula.Parameters.Given;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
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
