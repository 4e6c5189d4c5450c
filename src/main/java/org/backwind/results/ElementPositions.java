package org.backwind.results;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.backwind.model.Correlation;
import org.backwind.model.Variable;

/** Where each element of a variable lies, in degrees, as its prior's correlation places it. */
record ElementPositions(String variable, List<Double> lat, List<Double> lon) {
  private static final int SPACE_DIMENSIONS = 3;

  /** Degrees are rounded to a centimetre, so that the cells of one row share a latitude again. */
  private static final double STEPS_IN_A_DEGREE = 1e7;

  static Optional<ElementPositions> of(Variable variable) {
    Correlation correlation = variable.prior().correlation();
    if (correlation == null) {
      return Optional.empty();
    }
    int size = variable.size();
    List<Double> lat = degrees(correlation, size, p -> Math.atan2(p[2], Math.hypot(p[0], p[1])));
    List<Double> lon = degrees(correlation, size, p -> Math.atan2(p[1], p[0]));
    return lat.isEmpty()
        ? Optional.empty()
        : Optional.of(new ElementPositions(variable.name(), lat, lon));
  }

  /** From the factor along which the angle varies most: a grid may be a product of two lines. */
  private static List<Double> degrees(
      Correlation correlation, int size, ToDoubleFunction<double[]> radians) {
    List<Angles> candidates = new ArrayList<>();
    int stride = size;
    for (Correlation.Factor factor : correlation.factors()) {
      stride /= factor.size();
      if (factor instanceof Correlation.Kernel kernel
          && kernel.points()[0].length == SPACE_DIMENSIONS) {
        double[] angles =
            Arrays.stream(kernel.points())
                .mapToDouble(radians)
                .map(r -> Math.rint(Math.toDegrees(r) * STEPS_IN_A_DEGREE) / STEPS_IN_A_DEGREE)
                .toArray();
        candidates.add(new Angles(angles, stride));
      }
    }
    return candidates.stream()
        .max(Comparator.comparingLong(angles -> Arrays.stream(angles.degrees).distinct().count()))
        .map(angles -> IntStream.range(0, size).mapToObj(angles::ofElement).toList())
        .orElse(List.of());
  }

  private record Angles(double[] degrees, int stride) {
    double ofElement(int element) {
      return degrees[element / stride % degrees.length];
    }
  }
}
