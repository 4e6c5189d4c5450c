package org.backwind.inference.diagnostics;

import java.util.stream.IntStream;
import org.backwind.model.distribution.StandardNormal;

/**
 * The most probable value of a sample. With x(z) its quantile at the normal score z, the density is
 * φ(z) / x′(z). We smooth log x′ by local lines, which has no bias for a normal or a lognormal, and
 * unlike a kernel density needs no bandwidth in x and loses no mass at a bound.
 */
final class MarginalMode {
  private static final int CELLS = 24;
  private static final double CELL_WIDTH = 0.2;
  private static final double[] EDGES =
      IntStream.rangeClosed(0, CELLS).mapToDouble(MarginalMode::probability).toArray();

  /** A value with this share of the draws has a probability of its own. */
  private static final double ATOM = 0.04;

  /** The share of the draws that gives the density at each end. */
  private static final double END = 0.1;

  private MarginalMode() {}

  static double of(Ordering sample) {
    double[] sorted = sample.sorted();
    int longest = 1;
    double commonest = sample.quantile(0.5);
    for (int i = 0; i + longest < sorted.length; i++) {
      while (i + longest < sorted.length && sorted[i + longest] == sorted[i]) {
        longest++;
        commonest = sorted[i];
      }
    }
    if (longest >= ATOM * sorted.length) {
      return commonest;
    }
    double[] logDensity = smoothedLogDensity(sample);
    int best = 0;
    for (int cell = 0; cell < CELLS; cell++) {
      if (Double.isNaN(logDensity[cell])) {
        return commonest;
      }
      best = logDensity[cell] > logDensity[best] ? cell : best;
    }
    // Smoothing lowers a peak at a bound, so the end that is not clearly less dense is the mode.
    double low = sample.quantile(END) - sample.quantile(0);
    double high = sample.quantile(1) - sample.quantile(1 - END);
    double peak = CELL_WIDTH * Math.exp(logDensity[best]);
    double doubt = Math.min(0.1, 1.5 / Math.sqrt(END * sorted.length));
    if (END / Math.min(low, high) > (1 - doubt) * peak) {
      return sample.quantile(low < high ? 0 : 1);
    } else if (best == 0 || best == CELLS - 1) {
      return sample.quantile(best == 0 ? 0 : 1);
    }
    double left = logDensity[best] - logDensity[best - 1];
    double right = logDensity[best] - logDensity[best + 1];
    return sample.quantile(probability(best + left / (left + right)));
  }

  private static double[] smoothedLogDensity(Ordering sample) {
    double bandwidth = 2 * Math.pow(sample.size(), -1.0 / 7) / CELL_WIDTH;
    double[] kernel = new double[CELLS];
    double[] logSlope = new double[CELLS];
    double[] share = new double[CELLS];
    for (int cell = 0; cell < CELLS; cell++) {
      kernel[cell] = Math.exp(-0.5 * (cell / bandwidth) * (cell / bandwidth));
      double width = sample.quantile(EDGES[cell + 1]) - sample.quantile(EDGES[cell]);
      logSlope[cell] = width > 0 ? Math.log(width) : 0;
      share[cell] = width > 0 ? EDGES[cell + 1] - EDGES[cell] : 0;
    }
    double[] logDensity = new double[CELLS];
    for (int cell = 0; cell < CELLS; cell++) {
      double w = 0, wx = 0, wxx = 0, wy = 0, wxy = 0;
      for (int other = 0; other < CELLS; other++) {
        int x = other - cell;
        double weight = share[other] * kernel[Math.abs(x)];
        w += weight;
        wx += weight * x;
        wxx += weight * x * x;
        wy += weight * logSlope[other];
        wxy += weight * x * logSlope[other];
      }
      double fitted = (wxx * wy - wx * wxy) / (w * wxx - wx * wx);
      logDensity[cell] = StandardNormal.logDensity(score(cell + 0.5)) - fitted;
    }
    return logDensity;
  }

  private static double score(double edge) {
    return (edge - CELLS / 2.0) * CELL_WIDTH;
  }

  private static double probability(double edge) {
    return Math.exp(StandardNormal.logCdf(score(edge)));
  }
}
