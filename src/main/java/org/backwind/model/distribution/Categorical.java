package org.backwind.model.distribution;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** A distribution over 0, 1, …. */
final class Categorical implements Marginal {
  private final double[] weights;
  private final double total;

  private Categorical(double[] weights, double total) {
    this.weights = weights;
    this.total = total;
  }

  static Marginal of(double[] probabilities, double lower, double upper) {
    double[] weights = new double[probabilities.length];
    Arrays.setAll(weights, k -> k >= lower && k <= upper ? probabilities[k] : 0);
    double total = Arrays.stream(weights).sum();
    boolean valid = LogDensities.positive(total) && Arrays.stream(weights).allMatch(w -> w >= 0);
    return valid ? new Categorical(weights, total) : new Improper();
  }

  @Override
  public double cdf(double x) {
    return expectation(k -> k <= x ? 1 : 0);
  }

  @Override
  public double quantile(double p) {
    int state = 0;
    double sum = 0;
    for (int k = 0; k < weights.length && (sum == 0 || sum < p * total); k++) {
      if (weights[k] > 0) {
        state = k;
        sum += weights[k];
      }
    }
    return state;
  }

  @Override
  public double mean() {
    return expectation(k -> k);
  }

  @Override
  public double sd() {
    double mean = mean();
    return Math.sqrt(expectation(k -> (k - mean) * (k - mean)));
  }

  private double expectation(IntToDoubleFunction function) {
    return IntStream.range(0, weights.length)
            .mapToDouble(k -> weights[k] * function.applyAsDouble(k))
            .sum()
        / total;
  }
}
