package org.backwind.inference.summary;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.PermutationSampler;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.apache.commons.statistics.distribution.TDistribution;
import org.backwind.inference.diagnostics.Ordering;
import org.backwind.linalg.Parallel;
import org.backwind.model.simulation.Prediction;
import org.backwind.model.simulation.RandomStreams;
import org.jspecify.annotations.Nullable;

/**
 * What the posterior predicts for each row, with a new error.
 *
 * @param modelledSd the posterior sd of the modelled value
 * @param errorSd the root mean square, over the posterior, of the error's sd
 * @param inner the 68% interval
 * @param outer the 95% interval
 */
record Predictive(double[] modelledSd, double[] errorSd, Band inner, Band outer) {
  private static final double INNER_TAIL = 0.16;
  private static final double OUTER_TAIL = 0.025;
  private static final int ROWS_PER_TASK = 64;

  /** An interval for each row; not finite for a row with no weight. */
  record Band(double[] lower, double[] upper) {
    static Band of(int rows) {
      return new Band(Numbers.missing(rows), Numbers.missing(rows));
    }

    /** The share of the rows' values that lie inside. */
    @Nullable Double share(double[] values, int[] rows) {
      return Numbers.orNull(
          Arrays.stream(rows)
              .filter(row -> Double.isFinite(lower[row]))
              .map(row -> values[row] >= lower[row] && values[row] <= upper[row] ? 1 : 0)
              .average()
              .orElse(Double.NaN));
    }

    void set(int row, Ordering replicates, double tail) {
      lower[row] = replicates.quantile(tail);
      upper[row] = replicates.quantile(1 - tail);
    }
  }

  static Predictive normal(Fit fit, double[] modelledSd) {
    double[] errorSd = new double[modelledSd.length];
    Arrays.setAll(errorSd, row -> fit.prediction().errorSd(Fit.POSTERIOR, row, false));
    IntToDoubleFunction sd = row -> Math.hypot(modelledSd[row], errorSd[row]);
    return new Predictive(
        modelledSd, errorSd, normalBand(fit, sd, INNER_TAIL), normalBand(fit, sd, OUTER_TAIL));
  }

  private static Band normalBand(Fit fit, IntToDoubleFunction sd, double tail) {
    double z = NormalDistribution.of(0, 1).inverseSurvivalProbability(tail);
    Band band = Band.of(fit.observations().rows());
    Arrays.setAll(band.lower, row -> fit.posterior(row) - z * sd.applyAsDouble(row));
    Arrays.setAll(band.upper, row -> fit.posterior(row) + z * sd.applyAsDouble(row));
    return band;
  }

  /** From one replicate of each row for each draw. */
  static Predictive sampled(Prediction draws, long seed) {
    int rows = draws.observations().rows();
    double[] noise = stratifiedNoise(draws, seed);
    Predictive predictive =
        new Predictive(new double[rows], new double[rows], Band.of(rows), Band.of(rows));
    Parallel.forRanges(
        rows,
        ROWS_PER_TASK,
        (from, to) -> IntStream.range(from, to).forEach(row -> predictive.fill(row, draws, noise)));
    return predictive;
  }

  /** Evenly spaced quantiles in random order, which leave less noise in an interval than draws. */
  private static double[] stratifiedNoise(Prediction draws, long seed) {
    int count = draws.count();
    int[] ranks =
        new PermutationSampler(RandomStreams.of(seed, "replicates"), count, count).sample();
    double[] noise = new double[count];
    Arrays.setAll(
        noise,
        s ->
            TDistribution.of(draws.degreesOfFreedom(s))
                .inverseCumulativeProbability((ranks[s] + 0.5) / count));
    return noise;
  }

  private void fill(int row, Prediction draws, double[] noise) {
    double[] modelled = new double[noise.length];
    double[] replicates = new double[noise.length];
    double squares = 0;
    for (int s = 0; s < noise.length; s++) {
      double sd = draws.errorSd(s, row, false);
      modelled[s] = draws.modelled(s, row);
      replicates[s] = modelled[s] + sd * noise[s];
      squares += sd * sd;
    }
    modelledSd[row] = Moments.of(modelled, 1).sd()[0];
    errorSd[row] = Math.sqrt(squares / noise.length);
    if (Double.isFinite(modelledSd[row] + errorSd[row])) {
      Ordering ordering = Ordering.of(replicates);
      inner.set(row, ordering, INNER_TAIL);
      outer.set(row, ordering, OUTER_TAIL);
    }
  }
}
