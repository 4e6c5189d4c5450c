package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.SymmetricEigen;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.Layout;
import org.backwind.model.Variable;
import org.backwind.model.density.DensityEvaluator;
import org.backwind.model.density.FisherRoot;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.distribution.Family;
import org.jspecify.annotations.Nullable;

/**
 * Builds a metric from the model's own structure: the likelihood's Fisher information, pulled back
 * to the coordinates, plus the curvature of the priors, links and conditions. Both are averaged
 * over some points. The derivatives of the second part, which is cheap, are finite differences.
 */
final class Curvature {
  /**
   * Up to here the metric is always dense; up to the second, if the rows outnumber the unknowns.
   */
  private static final int ALWAYS_DENSE = 1200;

  private static final int LARGEST_DENSE = 6000;

  /** The most rows of the information's root that a low-rank metric is made from. */
  static final int LARGEST_RANK = 2500;

  /** The finite difference, in conditional sds. */
  private static final double STEP = 1e-4;

  /** A proper prior gives its coordinate an sd of about 1, however flat it is at some point. */
  private static final double LEAST_PRIOR = 0.05;

  private static final double HELD = 1e12;
  private static final int LANES = 8;

  private final JointDensity density;
  private final DensityEvaluator evaluator;
  private final int n;
  private final double[] steps;

  Curvature(JointDensity density) {
    this.density = density;
    evaluator = new DensityEvaluator(density, LANES);
    n = density.dimension();
    steps = new double[n];
    Arrays.fill(steps, STEP / 100);
  }

  static boolean dense(int dimension, int rows) {
    return dimension <= ALWAYS_DENSE || (dimension <= LARGEST_DENSE && 2 * rows > dimension);
  }

  /**
   * @param held coordinates that the metric should not let move
   */
  Metric at(List<double[]> points, BitSet held) {
    Metric metric = dense(n, rows()) ? denseAt(points, held) : lowRankAt(points, held);
    double[] precisions = metric.precisions();
    Arrays.setAll(steps, i -> held.get(i) ? steps[i] : STEP / Math.sqrt(precisions[i]));
    return metric;
  }

  /** The mean of the likelihood's inputs over some points. */
  double[] meanInputs(List<double[]> points) {
    List<double[]> inputs = new ArrayList<>();
    for (int first = 0; first < points.size(); first += LANES) {
      double[][] lanes = lanes(points, first, 1);
      double[][] found = evaluator.forward(lanes, evaluator.states(lanes, null));
      for (int k = 0; k < Math.min(LANES, points.size() - first); k++) {
        inputs.add(found[k].clone());
      }
    }
    return Vectors.mean(inputs);
  }

  private int rows() {
    Likelihood likelihood = density.likelihood();
    return likelihood == null ? 0 : likelihood.rows();
  }

  private @Nullable FisherRoot root(List<double[]> points) {
    Likelihood likelihood = density.likelihood();
    return likelihood == null ? null : FisherRoot.at(likelihood, meanInputs(points));
  }

  private @Nullable Matrix information(List<double[]> points) {
    Likelihood likelihood = density.likelihood();
    return likelihood == null ? null : likelihood.information(meanInputs(points));
  }

  private Metric denseAt(List<double[]> points, BitSet held) {
    try (Matrix precision = Matrix.zeros(n, n)) {
      Workspace.run(
          () -> precision.assign(density.separable() ? separable(points) : general(points)));
      for (int i = 0; i < n; i++) {
        double own = precision.get(i, i);
        precision.set(i, i, (own > 0 && Double.isFinite(own) ? own : 1) * (held.get(i) ? HELD : 1));
      }
      return DenseMetric.of(precision);
    }
  }

  /**
   * Every input follows one coordinate, so a single difference in all coordinates gives all slopes.
   */
  private Matrix separable(List<double[]> points) {
    Likelihood likelihood = density.likelihood();
    int[] owner = likelihood == null ? new int[0] : likelihood.owners(density.space().continuous());
    List<double[]> slopes = new ArrayList<>();
    List<double[]> priors = new ArrayList<>();
    int[] all = IntStream.range(0, n).toArray();
    for (int first = 0; first < points.size(); first += LANES / 2) {
      double[][] lanes = lanes(points, first, 2);
      for (int k = 1; k < LANES; k += 2) {
        lanes[k] = stepped(lanes[k], all);
      }
      double[][] inputs = evaluator.forward(lanes, new int[LANES]);
      double[][] gradient = new double[LANES][n];
      evaluator.pullBack(1, null, gradient);
      for (int k = 1; k < Math.min(LANES, 2 * (points.size() - first)); k += 2) {
        double[] taken = Vectors.difference(lanes[k], lanes[k - 1]);
        slopes.add(ratios(inputs[k], inputs[k - 1], taken, owner));
        priors.add(
            Arrays.stream(ratios(gradient[k], gradient[k - 1], taken, all))
                .map(Math::abs)
                .toArray());
      }
    }
    Matrix precision = Matrix.zeros(n, n);
    Matrix information = information(points);
    if (information != null) {
      pullBack(information, slopes, owner, precision);
    }
    double[] prior = Vectors.mean(priors);
    IntStream.range(0, n).forEach(i -> precision.add(i, i, Math.max(prior[i], leastPrior(i))));
    return precision;
  }

  private static double[] ratios(double[] after, double[] before, double[] steps, int[] owner) {
    double[] ratios = new double[owner.length];
    for (int j = 0; j < ratios.length; j++) {
      ratios[j] = (after[j] - before[j]) / steps[owner[j]];
    }
    return ratios;
  }

  /** Adds the mean of DᵀFD, as if the slopes in D were independent of one another. */
  private static void pullBack(
      Matrix information, List<double[]> slopes, int[] owner, Matrix precision) {
    double[] slope = Vectors.mean(slopes);
    double[] variance = slopes.size() > 1 ? Vectors.variances(slopes) : new double[slope.length];
    double[] row = new double[owner.length];
    double[] into = new double[precision.rows()];
    for (int j = 0; j < owner.length; j++) {
      information.getRow(j, row);
      precision.getRow(owner[j], into);
      scatter(slope[j], row, slope, owner, into);
      // E[slope²] exceeds E[slope]², which matters where a link bends within the posterior.
      into[owner[j]] += variance[j] * row[j];
      precision.putRow(owner[j], into);
    }
  }

  private static void scatter(double factor, double[] a, double[] b, int[] owner, double[] into) {
    for (int k = 0; k < owner.length; k++) {
      into[owner[k]] += factor * a[k] * b[k];
    }
  }

  private Matrix general(List<double[]> all) {
    Matrix information = information(all);
    List<double[]> points = all.subList(0, Math.min(all.size(), Math.max(1, 1200 / n)));
    Matrix jacobian = Matrix.zeros(n, information == null ? 1 : information.rows());
    Matrix prior = Matrix.zeros(n, n);
    for (double[] point : points) {
      for (int first = 0; first < n; first += LANES - 1) {
        Parallel.checkCancelled();
        List<int[]> columns =
            IntStream.range(first, Math.min(n, first + LANES - 1))
                .mapToObj(i -> new int[] {i})
                .toList();
        Differences differences = differences(point, columns);
        for (int k = 0; k < columns.size(); k++) {
          double weight = 1 / differences.steps[first + k] / points.size();
          accumulate(jacobian, first + k, weight, differences.inputs[k]);
          accumulate(prior, first + k, -weight, differences.gradient[k]);
        }
      }
    }
    Matrix precision = Matrix.zeros(n, n);
    if (information != null) {
      Tiled.gemm(1, Tiled.product(jacobian, information), jacobian.t(), 0, precision);
    }
    Blas.axpy(1, positive(prior, precision.diagonal()), precision);
    return precision;
  }

  private static void accumulate(Matrix sum, int row, double weight, double[] change) {
    if (Double.isFinite(Vectors.dot(change, change))) {
      double[] values = sum.getRow(row);
      Vectors.addScaled(weight, change, values);
      sum.putRow(row, values);
    }
  }

  /** The symmetric part of a Hessian, with the signs of any negative eigenvalues turned. */
  private Matrix positive(Matrix hessian, double[] likelihoodDiagonal) {
    Matrix symmetric = hessian.t().copy();
    Blas.axpy(1, hessian, symmetric);
    double[] size = new double[n];
    Arrays.setAll(
        size,
        i ->
            Math.sqrt(
                Math.max(Math.abs(hessian.get(i, i)), leastPrior(i)) + likelihoodDiagonal[i]));
    double[] shrink = Arrays.stream(size).map(s -> s > 0 ? Math.sqrt(0.5) / s : 0).toArray();
    symmetric.scaleRows(shrink);
    symmetric.scaleColumns(shrink);
    Matrix trial = symmetric.copy();
    IntStream.range(0, n).forEach(i -> trial.add(i, i, 1e-10));
    if (!Cholesky.factor(trial)) {
      SymmetricEigen eigen = SymmetricEigen.of(symmetric);
      eigen
          .vectors()
          .scaleRows(
              Arrays.stream(eigen.values()).map(value -> Math.sqrt(Math.abs(value))).toArray());
      Tiled.gemm(1, eigen.vectors().t(), eigen.vectors(), 0, symmetric);
    }
    symmetric.scaleRows(size);
    symmetric.scaleColumns(size);
    IntStream.range(0, n).forEach(i -> symmetric.add(i, i, leastPrior(i)));
    return symmetric;
  }

  /**
   * The prior's curvature is taken as diagonal, and the root's rows are pulled back at the centre.
   */
  private Metric lowRankAt(List<double[]> points, BitSet held) {
    double[] prior = new double[n];
    Layout layout = density.space().continuous();
    for (double[] point : points) {
      for (Variable variable : layout.variables()) {
        int[] own =
            IntStream.range(0, variable.size())
                .map(i -> i + layout.offset(variable.name()))
                .toArray();
        Differences differences = differences(point, List.of(own));
        for (int i : own) {
          prior[i] += Math.abs(differences.gradient[0][i] / differences.steps[i]) / points.size();
        }
      }
    }
    Arrays.setAll(prior, i -> Math.max(prior[i], LEAST_PRIOR) * (held.get(i) ? HELD : 1));
    try (Matrix pulled = Matrix.zeros(Math.min(2 * rows() + 2, LARGEST_RANK), n)) {
      Workspace.run(() -> pullBack(root(points), points, pulled));
      return LowRankMetric.of(prior, pulled);
    }
  }

  private void pullBack(@Nullable FisherRoot root, List<double[]> points, Matrix pulled) {
    if (root == null) {
      return;
    }
    Matrix rows = root.stacked(pulled.rows());
    double[][] centre =
        lanes(density.separable() ? List.of(Vectors.mean(points)) : points, 0, LANES);
    double[][] weights = new double[LANES][root.inputs()];
    double[][] gradients = new double[LANES][n];
    evaluator.forward(centre, evaluator.states(centre, null));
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

  private double leastPrior(int coordinate) {
    return density.space().continuous().owner(coordinate).prior().family() == Family.FLAT
        ? 0
        : LEAST_PRIOR;
  }

  /** How the inputs and the prior's gradient change when each of some sets of coordinates steps. */
  private record Differences(double[] steps, double[][] inputs, double[][] gradient) {}

  private Differences differences(double[] point, List<int[]> sets) {
    double[][] lanes = lanes(List.of(point), 0, LANES);
    int[] states = evaluator.states(lanes, null);
    double[] taken = new double[n];
    for (int k = 0; k < sets.size(); k++) {
      lanes[k] = stepped(point, sets.get(k));
      for (int i : sets.get(k)) {
        taken[i] = lanes[k][i] - point[i];
      }
    }
    double[][] inputs = evaluator.forward(lanes, states);
    double[][] gradient = new double[LANES][n];
    evaluator.pullBack(1, null, gradient);
    double[][] inputChanges = new double[sets.size()][];
    for (int k = 0; k < sets.size(); k++) {
      inputChanges[k] = Vectors.difference(inputs[k], inputs[LANES - 1]);
      Vectors.addScaled(-1, gradient[LANES - 1], gradient[k]);
    }
    return new Differences(taken, inputChanges, gradient);
  }

  private double[] stepped(double[] point, int[] coordinates) {
    double[] moved = point.clone();
    for (int i : coordinates) {
      moved[i] += Math.max(steps[i], 1e-10 * Math.abs(point[i]));
    }
    return moved;
  }

  /** The points from one on, each in so many lanes. The last fills any that are left. */
  private static double[][] lanes(List<double[]> points, int first, int copies) {
    double[][] lanes = new double[LANES][];
    Arrays.setAll(lanes, k -> points.get(Math.min(points.size() - 1, first + k / copies)));
    return lanes;
  }
}
