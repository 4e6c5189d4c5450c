package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.backwind.linalg.Vectors;
import org.backwind.model.density.DensityEvaluator;
import org.backwind.model.density.JointDensity;

/** Finds the mode nearest to a point by Fisher scoring, and other modes from dispersed starts. */
final class ModeSearch {
  private static final int MOST_REFRESHES = 40;
  private static final int STEPS_PER_REFRESH = 15;
  private static final int STEPS_FROM_AFAR = 100;
  private static final int LANES = 8;
  private static final int MOST_CANDIDATES = 12;
  private static final int MOST_MODES = 8;

  /**
   * A mode with less than this share of the best one's mass, by Laplace's rough measure, is
   * dropped.
   */
  private static final double LEAST_MASS = 1e-4;

  /** A valley in the log density that trajectories cross unaided. */
  private static final double SHALLOW = 2;

  private final JointDensity density;
  private final Curvature curvature;
  private final Ascent ascent;
  private final BitSet held;
  private final Clock clock;

  /**
   * @param held the coordinates that stay where they start
   */
  ModeSearch(JointDensity density, BitSet held, Clock clock) {
    this.clock = clock;
    this.density = density;
    curvature = new Curvature(density);
    ascent = new Ascent(density, 1);
    this.held = held;
  }

  /**
   * @param tolerance the gain in log density below which the metric is not refreshed again
   */
  Mode climb(double[] start, double tolerance) {
    double[] position = start;
    double height = Double.NEGATIVE_INFINITY;
    for (int refresh = 1; ; refresh++) {
      Metric metric = curvature.at(List.of(position), held);
      double before =
          refresh > 1
              ? height
              : ascent.climb(List.of(position), metric, 1, peak -> false).get(0).logDensity();
      Ascent.Peak peak =
          ascent.climb(List.of(position), metric, STEPS_PER_REFRESH, p -> false).get(0);
      position = peak.position();
      height = peak.logDensity();
      if (!(height - before > tolerance) || refresh == MOST_REFRESHES || clock.expired()) {
        return new Mode(position, height, metric);
      }
      metric.close();
    }
  }

  /** A few steps uphill. */
  double[] nudge(double[] start) {
    try (Metric metric = curvature.at(List.of(start), held)) {
      return ascent.climb(List.of(start), metric, 4, peak -> false).get(0).position();
    }
  }

  /** The modes that hold real mass, the heaviest first. */
  List<Mode> explore(Mode first, List<double[]> starts) {
    for (double[] start : starts) {
      held.stream().forEach(i -> start[i] = first.position()[i]);
    }
    // A squared whitened distance, well inside the mode's own draws, at which two points count as
    // one.
    double near = Math.max(1, density.dimension() / 20.0);
    Predicate<Ascent.Peak> home = p -> clock.expired() || first.distance(p.position()) < near;
    List<Ascent.Peak> peaks =
        Ascent.inGroups(
            density, starts, (own, some) -> own.climb(some, first.metric(), STEPS_FROM_AFAR, home));
    List<Mode> modes = new ArrayList<>(List.of(first));
    Predicate<double[]> known =
        point -> modes.stream().anyMatch(mode -> mode.distance(point) < near);
    List<Ascent.Peak> tried = new ArrayList<>();
    peaks.sort(Comparator.comparingDouble(peak -> -peak.logDensity()));
    for (Ascent.Peak peak : peaks) {
      // A low mode can still hold the mass if it is wide, by up to a few e-folds in each dimension.
      boolean promising =
          peak.logDensity() > first.logDensity() - 30 - (peak.reached() ? density.dimension() : 0);
      boolean repeated =
          tried.stream()
              .anyMatch(
                  other ->
                      new Mode(other.position(), 0, first.metric()).distance(peak.position())
                          < near);
      if (promising
          && !repeated
          && !clock.expired()
          && tried.size() < MOST_CANDIDATES
          && !known.test(peak.position())) {
        tried.add(peak);
        Mode mode = climb(peak.position(), 0.1);
        if (known.test(mode.position()) || modes.stream().anyMatch(other -> joined(other, mode))) {
          mode.metric().close();
        } else {
          modes.add(mode);
        }
      }
    }
    modes.sort(Comparator.comparingDouble(mode -> -mode.logMass()));
    double least = modes.get(0).logMass() + Math.log(LEAST_MASS);
    Stream<Mode> heavy = modes.stream().filter(mode -> !(mode.logMass() < least)).limit(MOST_MODES);
    return heavy.map(mode -> held.isEmpty() ? mode : released(mode)).toList();
  }

  private Mode released(Mode mode) {
    mode.metric().close();
    return new Mode(
        mode.position(), mode.logDensity(), curvature.at(List.of(mode.position()), new BitSet()));
  }

  /** Whether the straight path to a mode that is not much higher crosses no valley. */
  private boolean joined(Mode known, Mode other) {
    double[][] path = new double[LANES][];
    for (int k = 0; k < LANES; k++) {
      path[k] = known.position().clone();
      Vectors.addScaled(
          (k + 1.0) / (LANES + 1), Vectors.difference(other.position(), known.position()), path[k]);
    }
    double[] heights = new double[LANES];
    new DensityEvaluator(density, LANES).evaluate(path, heights, null);
    double floor = Math.min(known.logDensity(), other.logDensity()) - SHALLOW;
    return other.logDensity() < known.logDensity() + 1
        && Arrays.stream(heights).allMatch(height -> height > floor);
  }
}
