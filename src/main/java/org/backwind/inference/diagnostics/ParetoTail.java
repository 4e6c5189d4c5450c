package org.backwind.inference.diagnostics;

import java.util.Arrays;

/**
 * A generalised Pareto distribution fitted to the largest values of a sample. Moments of order
 * 1/shape and above do not exist.
 */
public record ParetoTail(double shape, double scale) {
  private static final int LEAST_VALUES = 5;

  /** The weight, in draws, with which the shape is drawn towards a half. */
  private static final int PRIOR_DRAWS = 10;

  /** The shape of the tail of independent finite draws' distances from their median. */
  public static double shapeOf(double[] draws) {
    double[] sorted = Ordering.of(draws).folded().sorted();
    double threshold = sorted[sorted.length - 1 - length(sorted.length, 1)];
    return fit(Arrays.stream(sorted).filter(x -> x > threshold).map(x -> x - threshold).toArray())
        .shape();
  }

  static int length(int draws, double efficiency) {
    return (int) Math.ceil(Math.min(draws / 5.0, 3 * Math.sqrt(draws / efficiency)));
  }

  /** The posterior mean of θ = −shape/scale over a grid (Zhang and Stephens 2009). */
  static ParetoTail fit(double[] ascending) {
    int n = ascending.length;
    if (n < LEAST_VALUES) {
      return new ParetoTail(n == 0 ? Double.NaN : Double.POSITIVE_INFINITY, Double.NaN);
    }
    double[] grid = new double[30 + (int) Math.sqrt(n)];
    double[] logLikelihood = new double[grid.length];
    double quartile = ascending[(int) (n / 4.0 + 0.5) - 1];
    for (int j = 0; j < grid.length; j++) {
      grid[j] = 1 / ascending[n - 1] + (1 - Math.sqrt(grid.length / (j + 0.5))) / (3 * quartile);
      double shape = shapeAt(grid[j], ascending);
      logLikelihood[j] = n * (Math.log(-grid[j] / shape) - shape - 1);
    }
    double total = ImportanceWeights.logSumExp(logLikelihood);
    double theta = 0;
    for (int j = 0; j < grid.length; j++) {
      theta += grid[j] * Math.exp(logLikelihood[j] - total);
    }
    double shape = shapeAt(theta, ascending);
    double shrunk = (n * shape + PRIOR_DRAWS * 0.5) / (n + PRIOR_DRAWS);
    return new ParetoTail(Double.isNaN(shrunk) ? Double.POSITIVE_INFINITY : shrunk, -shape / theta);
  }

  private static double shapeAt(double theta, double[] values) {
    double sum = 0;
    for (double value : values) {
      sum += Math.log1p(-theta * value);
    }
    return sum / values.length;
  }

  double quantile(double p) {
    return scale * Math.expm1(-shape * Math.log1p(-p)) / shape;
  }
}
