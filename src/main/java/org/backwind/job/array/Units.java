package org.backwind.job.array;

import static org.backwind.job.document.Wording.quote;

import org.backwind.job.document.Place;
import org.jspecify.annotations.Nullable;

/** The factors that bring arrays to the units of what they are added to. */
public final class Units {
  private static final String REMEDY =
      "; if the file is mislabelled, give the true 'units' beside its 'file'";

  private Units() {}

  /** Whether a text names a mass, an amount, a length, a time or a mole fraction. */
  public static boolean physical(@Nullable String units) {
    return units != null && !Unit.parse(units).base().isEmpty();
  }

  /** Whether two units measure one physical thing on different scales. */
  public static boolean differInScale(@Nullable String from, @Nullable String to) {
    if (from == null || to == null || !physical(from) || !physical(to)) {
      return false;
    }
    double factor = Unit.parse(from).in(Unit.parse(to));
    return !Double.isNaN(factor) && factor != 1;
  }

  /** Whether two physical units differ, in their scale or in what they measure. */
  public static boolean differ(@Nullable String a, @Nullable String b) {
    if (a == null || b == null || !physical(a) || !physical(b)) {
      return false;
    }
    return Unit.parse(a).in(Unit.parse(b)) != 1;
  }

  /** The factor from one unit, to some power, to another; 1 if either is not stated. */
  public static double factor(Place place, @Nullable String from, @Nullable String to, int power) {
    if (from == null || to == null || from.equals(to)) {
      return 1;
    }
    Unit own = Unit.parse(from);
    Unit target = Unit.parse(to);
    double factor = own.in(target.pow(power));
    if (Double.isNaN(factor)) {
      // Covariances often carry the label of the values that they describe.
      factor = Math.pow(own.in(target), power);
    }
    if (Double.isNaN(factor)) {
      throw place.fault(
          "is in " + quote(from) + ", which cannot be converted to " + quote(to) + REMEDY);
    }
    return factor;
  }

  /**
   * The factor on coefficients, such as a sensitivity, so that coefficient × source is a target.
   */
  public static double coefficientFactor(
      Place place, @Nullable String coefficient, @Nullable String source, @Nullable String target) {
    if (coefficient == null || target == null) {
      return 1;
    }
    Unit own = Unit.parse(coefficient);
    Unit wanted = Unit.parse(target);
    Unit per = Unit.parse(source == null ? "1" : source);
    Unit product = own.times(per);
    double factor = product.in(wanted);
    if (Double.isNaN(factor) && !own.isNumber()) {
      // A footprint in m² s/mol times a flux in mol/m²/s is a mole fraction.
      factor = product.orMoleFraction().in(wanted);
    }
    if (Double.isNaN(factor)) {
      // Labelled as the target, meaning "for each unit of the source".
      factor = own.in(wanted);
    }
    if (Double.isNaN(factor) && source == null) {
      // The source's units are whatever the coefficients imply, which leaves the mole fractions.
      factor = own.fractionIn(wanted);
    }
    if (Double.isNaN(factor) && !own.isOne()) {
      String values =
          source == null ? "a variable that states no 'units'" : "values in " + quote(source);
      throw place.fault(
          "is in %s and multiplies %s, which does not give %s%s"
              .formatted(quote(coefficient), values, quote(target), REMEDY));
    }
    return Double.isNaN(factor) ? 1 : factor;
  }
}
