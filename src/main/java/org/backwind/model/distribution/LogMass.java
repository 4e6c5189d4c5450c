package org.backwind.model.distribution;

import java.util.Arrays;
import java.util.Objects;
import org.backwind.model.expression.ScalarFunction;

/** The log probability between two bounds, of (lower, upper, parameters…). */
record LogMass(Family family) implements ScalarFunction {
  /** About the cube root of the rounding error, which suits central differences. */
  private static final double RELATIVE_STEP = 1e-5;

  @Override
  public double apply(int element, double[] a, double[] d) {
    Arrays.fill(d, 0);
    if (family == Family.FLAT) {
      return flat(a[1] - a[0], d);
    }
    if (family == Family.CATEGORICAL) {
      return categorical(a, d);
    }
    double[] parameters = Arrays.copyOfRange(a, 2, a.length);
    Law law = Law.of(family, parameters);
    double logMass = law == null ? Double.NEGATIVE_INFINITY : law.logMass(a[0], a[1]);
    if (law == null || !Double.isFinite(logMass)) {
      return Double.NEGATIVE_INFINITY;
    }
    // At a fixed bound x, ∂F/∂θ = −f(x)·∂x/∂θ, where ∂x/∂θ is the drift of the quantile there.
    for (int end = 0; end < 2; end++) {
      if (a[end] > law.least() && a[end] < law.greatest()) {
        d[end] = (2 * end - 1) * Math.exp(law.logDensity(a[end]) - logMass);
        for (int k = 0; k < parameters.length; k++) {
          d[k + 2] -= d[end] * law.drift(k, a[end]);
        }
      }
    }
    for (int k = 0; k < parameters.length; k++) {
      if (Double.isNaN(d[k + 2])) {
        double step = RELATIVE_STEP * parameters[k];
        d[k + 2] = (shifted(a, k, step) - shifted(a, k, -step)) / (2 * step);
      }
    }
    return logMass;
  }

  private double shifted(double[] a, int k, double step) {
    double[] parameters = Arrays.copyOfRange(a, 2, a.length);
    parameters[k] += step;
    return Objects.requireNonNull(Law.of(family, parameters)).logMass(a[0], a[1]);
  }

  private static double flat(double width, double[] d) {
    if (!LogDensities.positive(width)) {
      return width > 0 ? 0 : Double.NEGATIVE_INFINITY;
    }
    d[0] = -1 / width;
    d[1] = 1 / width;
    return Math.log(width);
  }

  private static double categorical(double[] a, double[] d) {
    double all = 0;
    double inside = 0;
    for (int k = 2; k < a.length; k++) {
      d[k] = k - 2 >= a[0] && k - 2 <= a[1] ? 1 : 0;
      all += a[k] >= 0 ? a[k] : Double.NaN;
      inside += d[k] * a[k];
    }
    if (!LogDensities.positive(inside / all)) {
      return LogDensities.impossible(d);
    }
    for (int k = 2; k < a.length; k++) {
      d[k] = d[k] / inside - 1 / all;
    }
    return Math.log(inside / all);
  }
}
