package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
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
import org.backwind.model.density.FisherRoot;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;

/**
 * Builds a metric from the model's own structure: the likelihood's Fisher information, pulled back
 * to the coordinates, plus the curvature of the priors, links and conditions. Both are averaged
 * over some points. The derivatives of the second part, which is cheap, are finite differences.
 */
final class Curvature {
  /**
   * Up to here the metric is dense unless low rank is both cheaper and as good; up to the second,
   * if there are at least half as many rows as unknowns.
   */
  private static final int USUALLY_DENSE = 1200;

  private static final int LARGEST_DENSE = 6000;

  /** A dense metric costs n² a step, and one of low rank about so many times m·n. */
  private static final int LOW_RANK_COST = 6;

  /** Up to here either costs little. */
  private static final int ALWAYS_DENSE = 500;

  /** The most rows of the information's root that a low-rank metric is made from. */
  private static final int LARGEST_RANK = 2500;

  /** The finite difference, in conditional sds. */
  private static final double STEP = 1e-4;

  /** A proper prior gives its coordinate an sd of about 1, however flat it is at some point. */
  private static final double LEAST_PRIOR = 0.05;

  /** The finite differences that are worth taking for the sake of more points than one. */
  private static final int PROBES = 800;

  private static final int FEW_POINTS = 4;

  private static final double HELD = 1e12;

  private final JointDensity density;
  private final int n;
  private final double[] steps;
  private final Probe probe;

  /** For a second thread. */
  private final Supplier<Probe> spare;

  Curvature(JointDensity density) {
    this.density = density;
    n = density.dimension();
    steps = new double[n];
    Arrays.fill(steps, STEP / 100);
    probe = new Probe(density, steps);
    spare = Workspace.lazy(() -> new Probe(density, steps));
  }

  /** Whether the metric may be dense, which takes the more memory. */
  static boolean mayBeDense(int dimension, int rows) {
    return dimension <= USUALLY_DENSE || (dimension <= LARGEST_DENSE && 2 * rows > dimension);
  }

  /** The most directions that a low-rank metric can have. */
  static int rank(int rows) {
    return Math.min(2 * rows + 2, LARGEST_RANK);
  }

  /** A low-rank metric takes the prior's curvature as diagonal, as a separable density's is. */
  private boolean dense() {
    return mayBeDense(n, rows())
        && !(n > ALWAYS_DENSE && LOW_RANK_COST * rows() < n && density.separable());
  }

  /**
   * @param held coordinates that the metric should not let move
   */
  Metric at(List<double[]> points, BitSet held) {
    Metric metric = dense() ? denseAt(points, held) : lowRankAt(points, held);
    double[] precisions = metric.precisions();
    Arrays.setAll(steps, i -> held.get(i) ? steps[i] : STEP / Math.sqrt(precisions[i]));
    return metric;
  }

  /**
   * For weighing a mode. The information from a point nearby, with errors a tenth larger, would add
   * a tenth of an e-fold to the mass for each element that the data see.
   */
  Metric exactlyAt(double[] point, BitSet held) {
    Likelihood likelihood = density.likelihood();
    if (likelihood != null && dense()) {
      likelihood.renewInformation(meanInputs(List.of(point)));
    }
    return at(List.of(point), held);
  }

  /** The mean of the likelihood's inputs over some points. */
  double[] meanInputs(List<double[]> points) {
    return Vectors.mean(probe.inputs(points));
  }

  private int rows() {
    Likelihood likelihood = density.likelihood();
    return likelihood == null ? 0 : likelihood.rows();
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
    List<Probe.Change> changes = probe.together(points);
    List<double[]> slopes =
        changes.stream().map(c -> ratios(c.inputs(), c.steps(), owner)).toList();
    Matrix precision = Matrix.zeros(n, n);
    if (likelihood != null) {
      double[] inputs = Vectors.mean(changes.stream().map(Probe.Change::before).toList());
      pullBack(likelihood.information(inputs), slopes, owner, precision);
    }
    double[] prior = Vectors.mean(changes.stream().map(Curvature::bends).toList());
    IntStream.range(0, n).forEach(i -> precision.add(i, i, Math.max(prior[i], leastPrior(i))));
    return precision;
  }

  private static double[] ratios(double[] changes, double[] steps, int[] owner) {
    return IntStream.range(0, owner.length)
        .mapToDouble(j -> changes[j] / steps[owner[j]])
        .toArray();
  }

  /** The size of the prior's second derivative by each coordinate that stepped, and otherwise 0. */
  private static double[] bends(Probe.Change change) {
    double[] steps = change.steps();
    double[] bends = new double[steps.length];
    Arrays.setAll(bends, i -> steps[i] == 0 ? 0 : Math.abs(change.gradient()[i] / steps[i]));
    return bends;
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
    Likelihood likelihood = density.likelihood();
    Matrix information = likelihood == null ? null : likelihood.information(meanInputs(all));
    List<double[]> points = standIns(all, Math.max(1, PROBES / n));
    Matrix jacobian = Matrix.zeros(n, information == null ? 1 : information.rows());
    Matrix prior = Matrix.zeros(n, n);
    Parallel.forRanges(
        n,
        Tiled.pieces(n, 2 * Probe.SETS) * Probe.SETS,
        (from, to) -> {
          Probe own = from == 0 ? probe : spare.get();
          for (int first = from; first < to; first += Probe.SETS) {
            Parallel.checkCancelled();
            List<int[]> columns =
                IntStream.range(first, Math.min(to, first + Probe.SETS))
                    .mapToObj(i -> new int[] {i})
                    .toList();
            for (double[] point : points) {
              int column = first;
              for (Probe.Change change : own.along(point, columns)) {
                double weight = 1 / change.steps()[column] / points.size();
                accumulate(jacobian, column, weight, change.inputs());
                accumulate(prior, column++, -weight, change.gradient());
              }
            }
          }
        });
    Matrix precision = Matrix.zeros(n, n);
    if (information != null) {
      Tiled.gemm(1, Tiled.product(jacobian, information), jacobian.t(), 0, precision);
    }
    Blas.axpy(1, positive(prior, precision.diagonal()), precision);
    return precision;
  }

  /**
   * Up to so many points at which to take slopes for all. The mean is better than a few draws,
   * unless variables multiply one another, as a parent does, and can have no slope there.
   */
  private List<double[]> standIns(List<double[]> points, int most) {
    return most < FEW_POINTS && density.direct()
        ? List.of(Vectors.mean(points))
        : points.subList(0, Math.min(points.size(), most));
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
    double[] prior = Vectors.mean(diagonalBends(points));
    Arrays.setAll(prior, i -> Math.max(prior[i], LEAST_PRIOR) * (held.get(i) ? HELD : 1));
    try (Matrix pulled = Matrix.zeros(rank(rows()), n)) {
      Likelihood likelihood = density.likelihood();
      if (likelihood != null) {
        double[] centre = standIns(points, 1).get(0);
        Workspace.run(
            () ->
                probe.pullBack(
                    centre,
                    FisherRoot.at(likelihood, meanInputs(points)).stacked(pulled.rows()),
                    pulled));
      }
      return LowRankMetric.of(prior, pulled);
    }
  }

  /** At each point. Unless the density is separable, one variable steps at a time. */
  private List<double[]> diagonalBends(List<double[]> points) {
    if (density.separable()) {
      return probe.together(points).stream().map(Curvature::bends).toList();
    }
    Layout layout = density.space().continuous();
    List<int[]> sets =
        layout.variables().stream()
            .map(v -> IntStream.range(0, v.size()).map(i -> i + layout.offset(v.name())).toArray())
            .toList();
    List<double[]> all = new ArrayList<>();
    for (double[] point : points) {
      double[] sum = new double[n];
      for (int first = 0; first < sets.size(); first += Probe.SETS) {
        probe
            .along(point, sets.subList(first, Math.min(sets.size(), first + Probe.SETS)))
            .forEach(change -> Vectors.addScaled(1, bends(change), sum));
      }
      all.add(sum);
    }
    return all;
  }

  private double leastPrior(int coordinate) {
    return density.flat(coordinate) ? 0 : LEAST_PRIOR;
  }
}
