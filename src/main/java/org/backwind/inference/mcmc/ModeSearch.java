package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;
import java.util.function.Supplier;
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

  /** How many more peaks are climbed to their summits than modes are kept. */
  private static final int SPARE_CANDIDATES = 4;

  /** The gain in log density below which a climb is near enough its summit to weigh the mode. */
  private static final double WEIGHABLE = 0.1;

  /** A valley in the log density that trajectories cross unaided. */
  private static final double SHALLOW = 2;

  private final JointDensity density;
  private final Curvature curvature;
  private final Ascent ascent;
  private final BitSet held;
  private final Clock clock;

  /** A squared whitened distance, well inside a mode's draws, at which two points count as one. */
  private final double near;

  /**
   * @param held the coordinates that stay where they start
   */
  ModeSearch(JointDensity density, BitSet held, Clock clock) {
    this.clock = clock;
    this.density = density;
    curvature = new Curvature(density);
    ascent = new Ascent(density, 1);
    this.held = held;
    near = Math.max(1, density.dimension() / 20.0);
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

  /** Finds the modes that hold real mass. */
  Start explore(Mode first, List<double[]> starts) {
    for (double[] start : starts) {
      held.stream().forEach(i -> start[i] = first.position()[i]);
    }
    Queue<Ascent.Peak> peaks =
        new PriorityQueue<>(Comparator.comparingDouble(peak -> -peak.logDensity()));
    peaks.addAll(Ascent.inGroups(density, starts, (own, some) -> fromAfar(own, some, first)));
    peaks.addAll(beyond(first));
    Rivals rivals = weigh(first, peaks);
    enter(first, rivals);
    boolean complete = rivals.complete();
    Stream<Mode> released =
        rivals.modes().stream().map(mode -> held.isEmpty() ? mode : atSummit(mode, new BitSet()));
    return new Start(density, released.toList(), complete);
  }

  /** With a known mode's metric. A climb that comes near that mode ends there. */
  private List<Ascent.Peak> fromAfar(Ascent lanes, List<double[]> starts, Mode home) {
    return lanes.climb(
        starts,
        home.metric(),
        STEPS_FROM_AFAR,
        p -> clock.expired() || home.distance(p.position()) < near);
  }

  /** Where the climbs from a mode's {@link Conflicts} end. */
  private List<Ascent.Peak> beyond(Mode mode) {
    List<double[]> starts = Conflicts.starts(density, held, mode.position());
    return starts.isEmpty()
        ? List.of()
        : fromAfar(new Ascent(density, starts.size()), starts, mode);
  }

  /** Climbs the highest peaks to their summits, and keeps those that are separate modes. */
  private Rivals weigh(Mode first, Queue<Ascent.Peak> peaks) {
    Rivals rivals = new Rivals(density.dimension());
    Supplier<Stream<Mode>> found = () -> Stream.concat(Stream.of(first), rivals.modes().stream());
    Predicate<Mode> known = m -> found.get().anyMatch(other -> other.distance(m.position()) < near);
    Predicate<Mode> apart = m -> !known.test(m) && found.get().noneMatch(other -> joined(other, m));
    List<Mode> tried = new ArrayList<>();
    while (!peaks.isEmpty()) {
      Ascent.Peak peak = peaks.remove();
      Mode candidate = new Mode(peak.position(), peak.logDensity(), first.metric());
      // A low mode can still hold the mass if it is wide, by up to a few e-folds in each dimension.
      boolean promising =
          peak.logDensity() > first.logDensity() - 30 - (peak.reached() ? density.dimension() : 0);
      if (!promising
          || clock.expired()
          || known.test(candidate)
          || tried.stream().anyMatch(other -> other.distance(peak.position()) < near)) {
        continue;
      }
      // Conflicts can lead upwards through any number of modes, which must not use up the places.
      long higher = tried.stream().filter(other -> other.logDensity() >= peak.logDensity()).count();
      if (higher < rivals.room() + SPARE_CANDIDATES) {
        tried.add(candidate);
        Mode mode = climb(peak.position(), WEIGHABLE);
        boolean weighed =
            density.follows() && mode.logDensity() < first.logDensity() && !known.test(mode);
        if (weighed) {
          mode = withOwnParents(mode);
        }
        if (apart.test(mode)) {
          Mode summit = weighed ? mode : atSummit(mode, held);
          peaks.addAll(beyond(summit));
          rivals.add(summit);
        } else {
          mode.metric().close();
        }
      } else if (apart.test(candidate)) {
        rivals.pass(peak.logDensity());
        break;
      }
    }
    return rivals;
  }

  /**
   * A mode far in a prior's tail gains much if the parents that its coordinates follow move to suit
   * it. It takes over the mode, and returns the heavier, at its summit.
   */
  private Mode withOwnParents(Mode mode) {
    double[] nudged = new ModeSearch(density, density.parents(false), clock).nudge(mode.position());
    Mode before = atSummit(mode, held);
    Mode after = atSummit(climb(nudged, WEIGHABLE), held);
    boolean gains = after.logMass() > before.logMass();
    (gains ? before : after).metric().close();
    return gains ? after : before;
  }

  private void enter(Mode first, Rivals rivals) {
    if (rivals.modes().isEmpty() || clock.expired()) {
      rivals.add(first);
    } else {
      // The first climb stopped early, which only a comparison with rivals would show.
      first.metric().close();
      Mode finished = atSummit(climb(first.position(), WEIGHABLE), held);
      if (rivals.modes().stream().anyMatch(other -> finished.same(other, near))) {
        finished.metric().close();
      } else {
        rivals.add(finished);
      }
    }
  }

  /**
   * With the metric taken again, where the climb ended. One from short of there can overstate the
   * mass by 25 e-folds in 2,000 dimensions.
   */
  private Mode atSummit(Mode mode, BitSet fixed) {
    mode.metric().close();
    return new Mode(
        mode.position(), mode.logDensity(), curvature.exactlyAt(mode.position(), fixed));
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
