package org.backwind.inference.mcmc;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Vectors;
import org.backwind.model.density.DensityEvaluator;
import org.backwind.model.density.JointDensity;

/**
 * Climbs from several points in step, by L-BFGS (Nocedal and Wright 2006, algorithm 7.4) in the
 * space that a metric whitens. Its first step is one of Fisher scoring.
 */
final class Ascent {
  private static final int MEMORY = 8;

  /** The longest climbs take twice as long as most, so the last few go on in fewer lanes. */
  private static final int STRAGGLERS = 4;

  /** The squared whitened gradient, about twice the height still to gain, at which a climb ends. */
  private static final double SUMMIT = 0.02;

  /** Where a climb ended. */
  record Peak(double[] position, double logDensity, boolean reached) {}

  private final DensityEvaluator evaluator;
  private final Matrix scratch;
  private final int n;

  /** The coordinates whose links are not lines. */
  private final int[] curved;

  Ascent(JointDensity density, int lanes) {
    evaluator = new DensityEvaluator(density, lanes);
    n = density.dimension();
    curved = IntStream.range(0, n).filter(i -> !density.linear(i)).toArray();
    scratch = Matrix.zeros(lanes, n);
  }

  /** Shares some climbs among the groups that the chains will have. */
  static List<Peak> inGroups(
      JointDensity density,
      List<double[]> starts,
      BiFunction<Ascent, List<double[]>, List<Peak>> climb) {
    int lanes = Ensemble.groupSize(density);
    Peak[] peaks = new Peak[starts.size()];
    Parallel.forRanges(
        starts.size(),
        starts.size() * lanes / Ensemble.CHAINS,
        (from, to) -> {
          List<Peak> found = climb.apply(new Ascent(density, lanes), starts.subList(from, to));
          System.arraycopy(found.toArray(), 0, peaks, from, to - from);
        });
    return Arrays.asList(peaks);
  }

  /**
   * @param evaluations the most that one climb may take
   * @param abandon tells a position and height from which climbing on would show nothing new
   */
  List<Peak> climb(List<double[]> starts, Metric metric, int evaluations, Predicate<Peak> abandon) {
    // Laying the metric out pays only for many climbs.
    Function<Matrix, Metric.Lanes> lanes =
        evaluator.lanes() > 1 ? metric::lanes : metric::plainLanes;
    return climb(starts, lanes, evaluations, abandon);
  }

  /** Climbs with the identity as the metric, leaving some coordinates alone. */
  List<Peak> unscaled(
      List<double[]> starts, BitSet held, int evaluations, Predicate<Peak> abandon) {
    BiConsumer<double[][], double[][]> free =
        (from, to) -> {
          for (int lane = 0; lane < from.length; lane++) {
            double[] into = to[lane];
            Vectors.copy(from[lane], into);
            held.stream().forEach(i -> into[i] = 0);
          }
        };
    return climb(starts, scratch -> new Metric.Lanes(free, free), evaluations, abandon);
  }

  /** There must be a start for each lane. */
  private List<Peak> climb(
      List<double[]> starts,
      Function<Matrix, Metric.Lanes> metric,
      int evaluations,
      Predicate<Peak> abandon) {
    List<Climber> all = starts.stream().map(Climber::new).toList();
    boolean wide = evaluator.lanes() > STRAGGLERS;
    advance(all, wide ? STRAGGLERS : 0, metric.apply(scratch), evaluations, abandon);
    List<Climber> slowestFirst = all.stream().sorted(Comparator.comparing(c -> c.done)).toList();
    if (!slowestFirst.get(0).done) {
      Ascent narrow = new Ascent(evaluator.density(), STRAGGLERS);
      narrow.advance(
          slowestFirst.subList(0, STRAGGLERS),
          0,
          metric.apply(narrow.scratch),
          evaluations,
          abandon);
    }
    return all.stream().map(Climber::peak).toList();
  }

  /** Until so many climbs are left. A lane whose climb has ended takes the next. */
  private void advance(
      List<Climber> all, int left, Metric.Lanes metric, int evaluations, Predicate<Peak> abandon) {
    int count = evaluator.lanes();
    Climber[] climbers = all.subList(0, count).toArray(Climber[]::new);
    Iterator<Climber> waiting = all.listIterator(count);
    double[][] trial = new double[count][n];
    double[][] gradient = new double[count][n];
    double[][] direction = new double[count][];
    double[][] step = new double[count][n];
    double[] height = new double[count];
    while (all.stream().filter(climber -> !climber.done).count() > left) {
      Parallel.checkCancelled();
      Arrays.setAll(direction, lane -> climbers[lane].direction);
      metric.colour().accept(direction, step);
      for (int lane = 0; lane < count; lane++) {
        climbers[lane].propose(step[lane], trial[lane]);
      }
      evaluator.evaluate(trial, height, gradient);
      metric.pull().accept(gradient, gradient);
      for (int lane = 0; lane < count; lane++) {
        Climber climber = climbers[lane];
        if (!climber.done) {
          climber.judge(trial[lane], height[lane], gradient[lane]);
          int made = ++climber.evaluations;
          climber.done |= made == evaluations || (made % 4 == 0 && abandon.test(climber.peak()));
        }
        if (climber.done && waiting.hasNext()) {
          climbers[lane] = waiting.next();
        }
      }
    }
  }

  private record Secant(double[] step, double[] change, double curvature) {}

  private final class Climber {
    private final double[] position;
    private final Deque<Secant> history = new ArrayDeque<>();
    private double height = Double.NEGATIVE_INFINITY;
    private double[] gradient = new double[n];
    private double[] direction = new double[n];
    private double length = 1;

    /** The farthest that a coordinate with a curved link may move in one step. */
    private double reach = 1;

    private int evaluations;
    private boolean done;
    private boolean reached;

    Climber(double[] start) {
      position = start.clone();
    }

    void judge(double[] trial, double trialHeight, double[] trialGradient) {
      boolean started = height > Double.NEGATIVE_INFINITY;
      if (!(trialHeight > height + 1e-4 * length * Vectors.dot(gradient, direction))) {
        length /= 4;
        reach = Math.max(0.5, reach / 4);
        // A climb that cannot move has met a wall or a kink, which is a summit too.
        done = !started || length * length * Vectors.dot(direction, direction) < 1e-8;
        reached = done && started;
        return;
      }
      double[] step = direction.clone();
      Vectors.scale(length, step);
      double[] change = Vectors.difference(gradient, trialGradient);
      double curvature = Vectors.dot(step, change);
      if (started && curvature > 0) {
        history.addFirst(new Secant(step, change, curvature));
        if (history.size() > MEMORY) {
          history.removeLast();
        }
      }
      reach *= started ? 1.5 : 1;
      Vectors.copy(trial, position);
      height = trialHeight;
      gradient = trialGradient.clone();
      direction = quasiNewton();
      length = started && curvature <= 0 ? 4 * length : 1;
      done = Math.max(Vectors.dot(gradient, gradient), Vectors.dot(gradient, direction)) < SUMMIT;
      reached = done;
    }

    private double[] quasiNewton() {
      double[] result = gradient.clone();
      List<Secant> secants = List.copyOf(history);
      double[] alpha = new double[secants.size()];
      for (int k = 0; k < alpha.length; k++) {
        alpha[k] = Vectors.dot(secants.get(k).step, result) / secants.get(k).curvature;
        Vectors.addScaled(-alpha[k], secants.get(k).change, result);
      }
      if (alpha.length > 0) {
        Secant last = secants.get(0);
        Vectors.scale(last.curvature / Vectors.dot(last.change, last.change), result);
      }
      for (int k = alpha.length - 1; k >= 0; k--) {
        double beta = Vectors.dot(secants.get(k).change, result) / secants.get(k).curvature;
        Vectors.addScaled(alpha[k] - beta, secants.get(k).step, result);
      }
      return result;
    }

    void propose(double[] step, double[] trial) {
      for (int i : curved) {
        length = Math.min(length, reach / Math.abs(step[i]));
      }
      Vectors.copy(position, trial);
      Vectors.addScaled(done ? 0 : length, step, trial);
    }

    Peak peak() {
      return new Peak(position, height, reached);
    }
  }
}
