package org.backwind.inference.diagnostics;

import java.util.Arrays;

/**
 * Pareto-smoothed importance weights (Vehtari et al. 2024): the largest ratios are replaced by the
 * quantiles of a generalised Pareto distribution that is fitted to them.
 *
 * @param logWeights normalised, so that the weights sum to 1
 * @param paretoK the shape of the tail; NaN if the ratios are bounded by many equal largest ones
 */
public record ImportanceWeights(double[] logWeights, double paretoK) {
  private static final double LOG_LEAST = Math.log(Double.MIN_NORMAL);

  /**
   * Smooths and normalises the ratios of the wanted density to that of the draws.
   *
   * @param efficiency the effective sample size of the draws over their number
   */
  public static ImportanceWeights of(double[] logRatios, double efficiency) {
    int n = logRatios.length;
    double greatest = Arrays.stream(logRatios).max().orElseThrow();
    double[] logs = new double[n];
    Arrays.setAll(logs, i -> Math.max(logRatios[i] - greatest, 2 * LOG_LEAST));
    if (!Double.isFinite(greatest)) {
      return new ImportanceWeights(logs, Double.POSITIVE_INFINITY);
    }
    Ordering ordering = Ordering.of(logs);
    double[] sorted = ordering.sorted();
    double cut = Math.max(sorted[n - 1 - ParetoTail.length(n, efficiency)], LOG_LEAST);
    double threshold = Math.exp(cut);
    double[] excess =
        Arrays.stream(sorted).filter(x -> x > cut).map(x -> Math.exp(x) - threshold).toArray();
    ParetoTail tail = ParetoTail.fit(excess);
    if (Double.isFinite(tail.shape())) {
      for (int i = 0; i < excess.length; i++) {
        double smoothed = Math.log(threshold + tail.quantile((i + 0.5) / excess.length));
        logs[ordering.positions()[n - excess.length + i]] = Math.min(smoothed, 0);
      }
    }
    double total = logSumExp(logs);
    Arrays.setAll(logs, i -> logs[i] - total);
    return new ImportanceWeights(logs, tail.shape());
  }

  /** Whether k is low enough for so many draws: at most 0.7, and less for under about 2,200. */
  public boolean reliable() {
    return !(paretoK > Math.min(0.7, 1 - 1 / Math.log10(logWeights.length)));
  }

  /** The log of the weighted mean of exp(values). */
  public double logMeanExp(double[] values) {
    double[] terms = new double[values.length];
    Arrays.setAll(terms, i -> values[i] + logWeights[i]);
    return logSumExp(terms);
  }

  public static double logSumExp(double[] logs) {
    double greatest = Double.NEGATIVE_INFINITY;
    for (double log : logs) {
      greatest = Math.max(greatest, log);
    }
    double sum = 0;
    for (double log : logs) {
      sum += Math.exp(log - greatest);
    }
    return Double.isFinite(greatest) ? greatest + Math.log(sum) : greatest;
  }
}
