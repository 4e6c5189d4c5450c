package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Vectors;
import org.backwind.model.density.DensityEvaluator;
import org.backwind.model.density.JointDensity;

/**
 * Finite differences of all that is cheap in a density: the likelihood's inputs, and the gradient
 * of the prior. It belongs to one thread.
 */
final class Probe {
  private static final int LANES = 8;

  /** The most sets of coordinates that one call can step. */
  static final int SETS = LANES - 1;

  /**
   * How the inputs and the prior's gradient changed when some coordinates took some steps.
   *
   * @param before the inputs before the steps
   */
  record Change(double[] before, double[] steps, double[] inputs, double[] gradient) {
    /** The size of the prior's second derivative by each coordinate that stepped, or else 0. */
    double[] bends() {
      double[] bends = new double[steps.length];
      Arrays.setAll(bends, i -> steps[i] == 0 ? 0 : Math.abs(gradient[i] / steps[i]));
      return bends;
    }
  }

  private final DensityEvaluator evaluator;
  private final double[] steps;

  /**
   * @param steps for each coordinate, which the caller may change between calls
   */
  Probe(JointDensity density, double[] steps) {
    evaluator = new DensityEvaluator(density, LANES);
    this.steps = steps;
  }

  /** One that takes no steps. */
  Probe(JointDensity density) {
    this(density, new double[density.dimension()]);
  }

  double[] meanInputs(List<double[]> points) {
    return Vectors.mean(inputs(points));
  }

  /** The likelihood's inputs at each point, in its likeliest discrete state. */
  List<double[]> inputs(List<double[]> points) {
    List<double[]> inputs = new ArrayList<>();
    for (int first = 0; first < points.size(); first += LANES) {
      double[][] lanes = lanes(points, first);
      Arrays.stream(evaluator.forward(lanes, evaluator.states(lanes, null)))
          .limit(points.size() - first)
          .forEach(found -> inputs.add(found.clone()));
    }
    return inputs;
  }

  /** Steps each set of coordinates in turn from one point. */
  List<Change> along(double[] point, List<int[]> sets) {
    double[][] lanes = lanes(List.of(point), 0);
    int[] states = evaluator.states(lanes, null);
    for (int k = 0; k < sets.size(); k++) {
      lanes[k] = stepped(point, sets.get(k));
    }
    return changes(lanes, states, sets.size(), k -> SETS);
  }

  /** Steps one set of coordinates from each point. */
  List<Change> together(List<double[]> points, int[] set) {
    int half = LANES / 2;
    List<Change> changes = new ArrayList<>();
    for (int first = 0; first < points.size(); first += half) {
      double[][] lanes = lanes(points, first);
      System.arraycopy(lanes, 0, lanes, half, half);
      int[] states = evaluator.states(lanes, null);
      for (int k = 0; k < half; k++) {
        lanes[k] = stepped(lanes[k], set);
      }
      changes.addAll(changes(lanes, states, Math.min(half, points.size() - first), k -> k + half));
    }
    return changes;
  }

  /** Sets each row of {@code pulled} to the gradient at a point of that row times the inputs. */
  void pullBack(double[] point, Matrix rows, Matrix pulled) {
    double[][] lanes = lanes(List.of(point), 0);
    double[][] weights = new double[LANES][rows.columns()];
    double[][] gradients = new double[LANES][steps.length];
    evaluator.forward(lanes, evaluator.states(lanes, null));
    for (int first = 0; first < rows.rows(); first += LANES) {
      Parallel.checkCancelled();
      int count = Math.min(LANES, rows.rows() - first);
      for (int k = 0; k < count; k++) {
        rows.getRow(first + k, weights[k]);
      }
      evaluator.pullBack(0, weights, gradients);
      for (int k = 0; k < count; k++) {
        pulled.putRow(first + k, gradients[k]);
      }
    }
  }

  /** Of the leading lanes, each against the lane that it stepped from. */
  private List<Change> changes(double[][] lanes, int[] states, int count, IntUnaryOperator from) {
    double[][] inputs = evaluator.forward(lanes, states);
    double[][] gradient = new double[LANES][steps.length];
    evaluator.pullBack(1, null, gradient);
    List<Change> changes = new ArrayList<>();
    for (int k = 0; k < count; k++) {
      int base = from.applyAsInt(k);
      changes.add(
          new Change(
              inputs[base].clone(),
              Vectors.difference(lanes[k], lanes[base]),
              Vectors.difference(inputs[k], inputs[base]),
              Vectors.difference(gradient[k], gradient[base])));
    }
    return changes;
  }

  private double[] stepped(double[] point, int[] coordinates) {
    double[] moved = point.clone();
    for (int i : coordinates) {
      moved[i] += Math.max(steps[i], 1e-10 * Math.abs(point[i]));
    }
    return moved;
  }

  /** The points from one on. The last fills any lanes that are left. */
  private static double[][] lanes(List<double[]> points, int first) {
    double[][] lanes = new double[LANES][];
    Arrays.setAll(lanes, k -> points.get(Math.min(points.size() - 1, first + k)));
    return lanes;
  }
}
