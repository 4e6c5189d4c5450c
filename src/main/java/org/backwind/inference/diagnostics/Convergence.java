package org.backwind.inference.diagnostics;

import java.util.Arrays;
import java.util.List;
import org.backwind.linalg.Parallel;
import org.jspecify.annotations.Nullable;

/** Everything that is reported about one element's draws, from a single sort. */
public final class Convergence {
  /** The probabilities of the quantiles in every result. */
  public static final List<Double> PROBABILITIES = List.of(0.025, 0.16, 0.5, 0.84, 0.975);

  /** As many elements as share a cache line. */
  private static final int BLOCK = 8;

  private static final int LEAST_LENGTH = 4;
  private static final double TAIL = 0.05;
  private static final int ROUNDING_ERRORS = 1024;

  /**
   * Values that are multiples of this or more are counts or shares, not what rounding left over.
   */
  private static final double COARSE = 0x1p-12;

  /**
   * All are NaN if a draw is not finite. The first four are NaN for a constant, and for chains of
   * under four draws.
   *
   * @param rhat the greater of the rank-normalised split R-hats of the draws and the folded draws
   * @param mcse the Monte Carlo standard error of the mean
   * @param quantiles at {@link #PROBABILITIES}
   * @param valley null unless the draws fall into separate modes
   * @param constant whether the draws differ by rounding error at most
   */
  public record Statistics(
      double bulkEss,
      double tailEss,
      double rhat,
      double mcse,
      double mean,
      double sd,
      double[] quantiles,
      double mode,
      @Nullable Valley valley,
      boolean constant) {

    public double ess() {
      return Math.min(bulkEss, tailEss);
    }

    /** Whether every draw is a finite number. */
    public boolean defined() {
      return !Double.isNaN(mean);
    }
  }

  private Convergence() {}

  /** For the element whose draw i of chain c is {@code values[offset + (c·length + i)·stride]}. */
  public static Statistics of(double[] values, int offset, int stride, int chains, int length) {
    return ofSplit(split(values, offset, 1, stride, chains, length)[0], chains, length);
  }

  /** For every element of draws laid out as chain × draw × element, in parallel. */
  public static Statistics[] ofElements(double[] values, int chains, int length) {
    int size = values.length / (chains * length);
    Statistics[] statistics = new Statistics[size];
    Parallel.forEach(
        (size + BLOCK - 1) / BLOCK,
        block -> {
          int first = block * BLOCK;
          double[][] columns =
              split(values, first, Math.min(BLOCK, size - first), size, chains, length);
          for (int k = 0; k < columns.length; k++) {
            statistics[first + k] = ofSplit(columns[k], chains, length);
          }
        });
    return statistics;
  }

  /**
   * Each element's half-chains one after another, then the middle draws of chains of odd length.
   */
  private static double[][] split(
      double[] values, int offset, int elements, int stride, int chains, int length) {
    double[][] columns = new double[elements][chains * length];
    int half = length / 2;
    int kept = 0;
    int middle = 2 * half * chains;
    for (int chain = 0, from = offset; chain < chains; chain++) {
      for (int draw = 0; draw < length; draw++, from += stride) {
        int to = length % 2 == 1 && draw == half ? middle++ : kept++;
        for (int k = 0; k < elements; k++) {
          columns[k][to] = values[from + k];
        }
      }
    }
    return columns;
  }

  private static Statistics ofSplit(double[] x, int chains, int length) {
    double none = Double.NaN;
    double[] quantiles = new double[PROBABILITIES.size()];
    double mean = Sums.sum(x, 0, x.length) / x.length;
    if (!Double.isFinite(mean)) {
      Arrays.fill(quantiles, none);
      return new Statistics(none, none, none, none, none, none, quantiles, none, null, false);
    }
    Ordering all = Ordering.of(x);
    Arrays.setAll(quantiles, k -> all.quantile(PROBABILITIES.get(k)));
    if (isConstant(all)) {
      double value = all.quantile(0.5);
      return new Statistics(none, none, none, none, value, 0, quantiles, value, null, true);
    }
    double sd = Math.sqrt(Sums.squaresAbout(mean, x, 0, x.length) / (x.length - 1));
    double mode = MarginalMode.of(all);
    if (length < LEAST_LENGTH) {
      return new Statistics(none, none, none, none, mean, sd, quantiles, mode, null, false);
    }

    SplitChains halves = new SplitChains(2 * chains, length / 2);
    double mcse = sd / Math.sqrt(halves.load(x).ess());
    double[] series = new double[x.length];
    double tailEss =
        Math.min(
            halves.load(lowest(all, TAIL, series)).ess(),
            halves.load(lowest(all, 1 - TAIL, series)).ess());
    Ordering kept = all.first(2 * chains * (length / 2));
    NormalScores.write(kept, series);
    double bulkEss = halves.load(series).ess();
    double bulkRhat = halves.rhat();
    NormalScores.write(kept.folded(), series);
    double foldedRhat = halves.load(series).rhat();
    double rhat = foldedRhat > bulkRhat ? foldedRhat : bulkRhat;
    Valley valley = Valley.of(all, Math.min(bulkEss, tailEss));
    return new Statistics(bulkEss, tailEss, rhat, mcse, mean, sd, quantiles, mode, valley, false);
  }

  /** Marks with 1 the draws at or below a quantile, and the others with 0. */
  private static double[] lowest(Ordering all, double p, double[] into) {
    double quantile = all.quantile(p);
    Arrays.fill(into, 0);
    for (int i = 0; i < into.length && all.sorted()[i] <= quantile; i++) {
      into[all.positions()[i]] = 1;
    }
    return into;
  }

  /**
   * A fixed total spans a few of its own ulps. A fixed difference such as {@code UK - 0.9} lies
   * around zero, but its values are small multiples of the ulp of its terms.
   */
  private static boolean isConstant(Ordering all) {
    double range = all.quantile(1) - all.quantile(0);
    if (range <= ROUNDING_ERRORS * Math.ulp(all.quantile(0.5))) {
      return true;
    }
    double grain = Double.POSITIVE_INFINITY;
    for (double value : all.sorted()) {
      if (value != 0) {
        long significand = Double.doubleToRawLongBits(value) | 1L << 52;
        grain = Math.min(grain, Math.ulp(value) * (double) Long.lowestOneBit(significand));
        if (range > ROUNDING_ERRORS * grain) {
          return false;
        }
      }
    }
    return grain < COARSE && Math.abs(all.quantile(0.5)) <= range;
  }
}
