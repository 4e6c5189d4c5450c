package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;
import org.backwind.model.Layout;
import org.backwind.model.Variable;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.density.Tuning;
import org.backwind.model.distribution.Family;

/**
 * Finds the elements that the data would move far from a mode, if their prior let them. A
 * heavy-tailed prior may give way there and make a second mode, as when a small region beside a
 * tower explains a spike. No draw from the prior comes near such a mode.
 */
final class Conflicts {
  /** The move, in the data's sds, from which it gains enough to pay for a prior's tail. */
  private static final double LEAST_MOVE = 3;

  private static final int MOST = 16;

  /** The farthest start, in the coordinates' units, which are about the prior's sds. */
  private static final int FARTHEST = 24;

  /** These compromise with the data, in one mode. */
  private static final Set<Family> LOG_CONCAVE =
      Set.of(Family.FLAT, Family.UNIFORM, Family.NORMAL, Family.EXPONENTIAL);

  /**
   * The data's own estimate of an input of the likelihood, and its signed distance in their sds.
   */
  private record Conflict(int input, double estimate, double move) {}

  private final JointDensity density;
  private final BitSet held;
  private final double[] mode;
  private final Probe probe;

  private Conflicts(JointDensity density, BitSet held, double[] mode) {
    this.density = density;
    this.held = held;
    this.mode = mode;
    probe = new Probe(density, new double[mode.length]);
  }

  /**
   * For each of the worst conflicts at a mode, a point at which the data have their way.
   *
   * @param held the coordinates that stay as they are
   */
  static List<double[]> starts(JointDensity density, BitSet held, double[] mode) {
    Likelihood likelihood = density.likelihood();
    if (likelihood == null
        || density.space().continuous().variables().stream().noneMatch(Conflicts::mayGiveWay)) {
      return List.of();
    }
    Conflicts here = new Conflicts(density, held, mode);
    return here.find(likelihood).stream()
        .sorted(Comparator.comparingDouble(conflict -> -Math.abs(conflict.move)))
        .limit(MOST)
        .map(conflict -> here.yielding(conflict, likelihood.size()))
        .toList();
  }

  private static boolean mayGiveWay(Variable variable) {
    return !LOG_CONCAVE.contains(variable.prior().family());
  }

  private List<Conflict> find(Likelihood likelihood) {
    Layout layout = density.space().continuous();
    int[] owners = likelihood.owners(layout);
    double[] inputs = probe.inputs(List.of(mode)).get(0);
    double[] score = likelihood.score(inputs);
    List<Conflict> conflicts = new ArrayList<>();
    for (int j = 0; j < owners.length; j++) {
      int element = owners[j];
      if (element >= 0 && likelihood.predicts(j) && mayGiveWay(layout.owner(element))) {
        double sd =
            Tuning.lookUp(
                density.tuning().dataSd(), layout.owner(element), layout.position(element), 0);
        double move = score[j] * sd;
        double estimate = inputs[j] + move * sd;
        if (Math.abs(move) > LEAST_MOVE && density.space().clearance(element, estimate) > 0) {
          conflicts.add(new Conflict(j, estimate, move));
        }
      }
    }
    return conflicts;
  }

  /** The way is along the input's gradient, which takes correlated neighbours with it. */
  private double[] yielding(Conflict conflict, int inputs) {
    double[] way;
    try (Matrix input = Matrix.zeros(1, inputs);
        Matrix gradient = Matrix.zeros(1, mode.length)) {
      input.set(0, conflict.input, conflict.move);
      probe.pullBack(mode, input, gradient);
      way = gradient.getRow(0);
    }
    held.stream().forEach(i -> way[i] = 0);
    double length = Math.sqrt(Vectors.dot(way, way));
    List<double[]> points = new ArrayList<>();
    for (int step = 1; step <= FARTHEST; step++) {
      points.add(mode.clone());
      Vectors.addScaled(length > 0 ? step / length : 0, way, points.get(step - 1));
    }
    List<Double> misses =
        probe.inputs(points).stream()
            .map(reached -> Math.abs(reached[conflict.input] - conflict.estimate))
            .toList();
    return points.get(misses.indexOf(Collections.min(misses)));
  }
}
