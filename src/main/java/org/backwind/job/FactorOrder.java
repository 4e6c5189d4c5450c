package org.backwind.job;

import java.util.ArrayList;
import java.util.List;
import org.backwind.job.CorrelationReader.Draft;
import org.backwind.job.array.Axis;
import org.backwind.job.array.Frame;

/**
 * Lays a correlation's factors over the dimensions of its variable. Factors in the wrong order have
 * the right length, so only the dimensions' sizes and names can show the mistake.
 */
final class FactorOrder {
  private FactorOrder() {}

  /** For each factor, the elements that it covers. */
  static List<Frame> frames(List<Draft> factors, Frame variable) {
    if (factors.size() == 1) {
      return List.of(variable);
    }
    List<Axis> dimensions = variable.dimensions();
    List<Frame> frames = new ArrayList<>();
    long outer = 1;
    for (Draft factor : factors) {
      long inner = outer * factor.size();
      List<Axis> covered = new ArrayList<>();
      for (int k = 0; k < dimensions.size(); k++) {
        // Dimension k spans the range from the product of those before it to the product with it.
        long from = Axis.count(dimensions.subList(0, k));
        if (factor.size() > 1 && from < inner && from * dimensions.get(k).size() > outer) {
          covered.add(dimensions.get(k));
        }
      }
      boolean whole = Axis.count(covered) == factor.size();
      if (dimensions.stream().allMatch(axis -> axis.name() != null)
          && misplaced(factor, covered, whole, dimensions)) {
        throw factor
            .field()
            .fault(
                ("falls on %s, but the variable is laid out as %s; list the factors in"
                        + " that order, the slowest first")
                    .formatted(Axis.describe(covered), Axis.describe(dimensions)));
      }
      frames.add(
          Frame.of("the variable", whole ? covered : List.of(Axis.plain((int) factor.size()))));
      outer = inner;
    }
    return frames;
  }

  private static boolean misplaced(
      Draft factor, List<Axis> covered, boolean whole, List<Axis> all) {
    if (covered.isEmpty() || all.size() == 1) {
      return false;
    }
    List<Axis> elsewhere = all.stream().filter(axis -> !covered.contains(axis)).toList();
    boolean namesAnother =
        factor.axes().stream().anyMatch(own -> elsewhere.stream().anyMatch(own::namedAs));
    boolean onTime = covered.stream().anyMatch(Axis::temporal);
    boolean timeMissed =
        factor.field().has("time") && !onTime && elsewhere.stream().anyMatch(Axis::temporal);
    return (covered.size() > 1 && !whole)
        || namesAnother
        || timeMissed
        || (factor.field().has("lat") && onTime);
  }
}
