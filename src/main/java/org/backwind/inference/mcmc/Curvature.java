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
    for (double[] point : points) {
      double[][] lanes = repeated(point);
      inputs.add(evaluator.forward(lanes, evaluator.states(lanes, null))[0].clone());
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

  private Metric denseAt(List<double[]> points, BitSet held) {
    try (Matrix precision = Matrix.zeros(n, n)) {
      Workspace.run(
          () ->
              precision.assign(
                  density.separable()
                      ? separable(points, root(points))
                      : general(points, root(points))));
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
  private Matrix separable(List<double[]> points, @Nullable FisherRoot root) {
    int inputs = root == null ? 0 : root.inputs();
    Likelihood likelihood = density.likelihood();
    int[] owner = likelihood == null ? new int[0] : likelihood.owners(density.space().continuous());
    double[] slope = new double[inputs];
    double[] squaredSlope = new double[inputs];
    double[] prior = new double[n];
    for (double[] point : points) {
      Differences differences = differences(point, List.of(IntStream.range(0, n).toArray()));
      for (int j = 0; j < inputs; j++) {
        double ratio = differences.inputs[0][j] / differences.steps[owner[j]];
        slope[j] += ratio / points.size();
        squaredSlope[j] += ratio * ratio / points.size();
      }
      Arrays.setAll(
          prior,
          i ->
              prior[i]
                  + Math.abs(differences.gradient[0][i] / differences.steps[i]) / points.size());
    }
    Matrix precision = Matrix.zeros(n, n);
    if (root != null) {
      Matrix information = root.information();
      double[] row = new double[inputs];
      double[] into = new double[n];
      for (int j = 0; j < inputs; j++) {
        information.getRow(j, row);
        precision.getRow(owner[j], into);
        for (int k = 0; k < inputs; k++) {
          into[owner[k]] += slope[j] * row[k] * slope[k];
        }
        // E[slope²] exceeds E[slope]², which matters where a link bends within the posterior.
        into[owner[j]] += (squaredSlope[j] - slope[j] * slope[j]) * row[j];
        precision.putRow(owner[j], into);
      }
    }
    for (int i = 0; i < n; i++) {
      precision.add(i, i, Math.max(prior[i], leastPrior(i)));
    }
    return precision;
  }

  private Matrix general(List<double[]> all, @Nullable FisherRoot root) {
    List<double[]> points = all.subList(0, Math.min(all.size(), Math.max(1, 1200 / n)));
    Matrix jacobian = Matrix.zeros(n, root == null ? 1 : root.inputs());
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
    if (root != null) {
      Tiled.gemm(1, Tiled.product(jacobian, root.information()), jacobian.t(), 0, precision);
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
    double[][] centre = repeated(density.separable() ? Vectors.mean(points) : points.get(0));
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
    double[][] lanes = repeated(point);
    int[] states = evaluator.states(lanes, null);
    double[] taken = new double[n];
    for (int k = 0; k < sets.size(); k++) {
      lanes[k] = point.clone();
      for (int i : sets.get(k)) {
        lanes[k][i] += Math.max(steps[i], 1e-10 * Math.abs(point[i]));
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

  private static double[][] repeated(double[] point) {
    double[][] lanes = new double[LANES][];
    Arrays.fill(lanes, point);
    return lanes;
  }
}
