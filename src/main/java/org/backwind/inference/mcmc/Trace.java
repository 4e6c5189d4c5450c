package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.linalg.Vectors;

/** The positions and gradients that the chains passed through in one window of tuning. */
final class Trace {
  /** The most values of each kind that are kept. Longer windows are thinned. */
  private static final int MOST_VALUES = 4_000_000;

  /** By draw and then by chain. */
  private final double[][][] positions;

  private final double[][][] gradients;
  private final List<Tally> tallies =
      Stream.generate(Tally::new).limit(Ensemble.MOST_GROUPS).toList();
  private final int skipped;
  private final int stride;

  /** Leaves out so many transitions at the start. */
  Trace(int window, int skipped, int dimension) {
    this.skipped = skipped;
    int most = Math.max(8, MOST_VALUES / Ensemble.CHAINS / dimension);
    stride = (window - skipped + most - 1) / most;
    int length = (window - skipped + stride - 1) / stride;
    positions = new double[length][Ensemble.CHAINS][];
    gradients = new double[length][Ensemble.CHAINS][];
  }

  private Trace(Trace other, double[][][] positions) {
    this.positions = positions;
    gradients = other.gradients;
    skipped = other.skipped;
    stride = other.stride;
    tallies.get(0).add(other.tally());
  }

  void record(int iteration, int group, Chains chains, Tally outcome) {
    tallies.get(group).add(outcome);
    if (iteration >= skipped && (iteration - skipped) % stride == 0) {
      for (int lane = 0; lane < chains.count(); lane++) {
        int chain = group * chains.count() + lane;
        positions[(iteration - skipped) / stride][chain] = chains.current.position[lane].clone();
        gradients[(iteration - skipped) / stride][chain] = chains.current.gradient[lane].clone();
      }
    }
  }

  private Tally tally() {
    Tally all = new Tally();
    tallies.forEach(all::add);
    return all;
  }

  /** Whether any chain jumped between modes. */
  boolean jumped() {
    return tally().jumped > 0;
  }

  /**
   * With {@linkplain Mode#offsets offsets} for positions if any chain jumped, since trajectories
   * then need not be stretched across the modes.
   */
  Trace withinModes(List<Mode> modes) {
    if (!jumped()) {
      return this;
    }
    double[][] offsets = Mode.offsets(modes, positions().toArray(double[][]::new));
    double[][][] byDraw = new double[positions.length][][];
    Arrays.setAll(
        byDraw, d -> Arrays.copyOfRange(offsets, d * Ensemble.CHAINS, (d + 1) * Ensemble.CHAINS));
    return new Trace(this, byDraw);
  }

  double walledShare() {
    return tally().walled / (double) tally().transitions;
  }

  List<double[]> positions() {
    return Arrays.stream(positions).flatMap(Arrays::stream).toList();
  }

  List<double[]> gradients() {
    return Arrays.stream(gradients).flatMap(Arrays::stream).toList();
  }

  /** Up to so many positions, spread over the chains and the window, the latest first. */
  List<double[]> sample(int count) {
    int rounds = Math.min(positions.length, count / Ensemble.CHAINS);
    return IntStream.range(0, rounds)
        .boxed()
        .flatMap(
            r -> Arrays.stream(positions[positions.length - 1 - r * positions.length / rounds]))
        .toList();
  }

  /**
   * For each coordinate, one less the correlation of successive draws: 1 if they are independent.
   */
  double[] mobility() {
    double[] variances = Vectors.variances(positions());
    double[] jumps = new double[variances.length];
    for (int draw = 1; draw < positions.length; draw++) {
      for (int chain = 0; chain < Ensemble.CHAINS; chain++) {
        double[] from = positions[draw - 1][chain];
        double[] to = positions[draw][chain];
        for (int i = 0; i < jumps.length; i++) {
          jumps[i] += (to[i] - from[i]) * (to[i] - from[i]);
        }
      }
    }
    Arrays.setAll(
        jumps,
        i -> jumps[i] / (2.0 * (positions.length - 1) * Ensemble.CHAINS * variances[i] * stride));
    return jumps;
  }
}
