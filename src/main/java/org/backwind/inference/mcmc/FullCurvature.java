package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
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
import org.backwind.model.Variable;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.density.PriorDensity;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * Every entry of a {@link Curvature}: the mean of J·F·Jᵀ, with J the slopes of the likelihood's
 * inputs, less that of the prior's Hessian. One finite difference serves all the {@linkplain
 * JointDensity#separable separable} coordinates and the {@linkplain JointDensity#fields fields}.
 * Each of the others, here called coupled, takes its own.
 */
final class FullCurvature {
  /** A proper prior gives its coordinate an sd of about 1, however flat it is at some point. */
  static final double LEAST_PRIOR = 0.05;

  /** The finite differences that are worth taking for the sake of more points than one. */
  private static final int PROBES = 800;

  private static final int FEW_POINTS = 4;

  private static final double FIELD_STEP = 1e-6;

  private final JointDensity density;
  private final int n;
  private final Probe probe;
  private final Supplier<Probe> spare;
  private final BitSet separable;

  /** Those and the fields' coordinates. */
  private final int[] uncoupled;

  private final int[] coupled;

  /** The coordinate that each input of the likelihood is, if that is uncoupled, or else −1. */
  private final int[] owner;

  /**
   * @param spare a probe for a second thread
   */
  FullCurvature(JointDensity density, BitSet separable, Probe probe, Supplier<Probe> spare) {
    this.density = density;
    this.probe = probe;
    this.spare = spare;
    n = density.dimension();
    this.separable = separable;
    BitSet apart = density.space().continuous().elements(density.fields().stream());
    apart.or(separable);
    uncoupled = apart.stream().toArray();
    coupled = IntStream.range(0, n).filter(i -> !apart.get(i)).toArray();
    Likelihood likelihood = density.likelihood();
    owner = likelihood == null ? new int[0] : likelihood.owners(density.space().continuous());
    Arrays.setAll(owner, j -> owner[j] >= 0 && apart.get(owner[j]) ? owner[j] : -1);
  }

  /** Into a matrix of zeros. */
  void write(List<double[]> points, Matrix precision) {
    List<Probe.Change> changes = probe.together(points, uncoupled);
    List<double[]> slopes = changes.stream().map(this::slopes).toList();
    Likelihood likelihood = density.likelihood();
    Matrix information =
        likelihood == null
            ? null
            : likelihood.information(
                Vectors.mean(changes.stream().map(Probe.Change::before).toList()));
    if (information != null) {
      pullBack(information, owner, slopes, precision);
    }
    double[] prior = Vectors.mean(changes.stream().map(Probe.Change::bends).toList());
    for (int i : uncoupled) {
      precision.add(i, i, Math.max(separable.get(i) ? prior[i] : 0, leastPrior(i)));
    }
    density.fields().forEach(field -> addPrior(field, points, precision));
    if (coupled.length > 0) {
      couple(
          standIns(points, Math.max(1, PROBES / coupled.length)),
          information,
          Vectors.mean(slopes),
          precision);
    }
  }

  /**
   * Up to so many points at which to take slopes for all. The mean is better than a few draws,
   * unless variables multiply one another, as a parent does, and can have no slope there.
   */
  List<double[]> standIns(List<double[]> points, int most) {
    return most < FEW_POINTS && density.direct()
        ? List.of(Vectors.mean(points))
        : points.subList(0, Math.min(points.size(), most));
  }

  /** Of each input by its owner. */
  private double[] slopes(Probe.Change change) {
    return IntStream.range(0, owner.length)
        .mapToDouble(j -> owner[j] < 0 ? 0 : change.inputs()[j] / change.steps()[owner[j]])
        .toArray();
  }

  /**
   * A field's prior is −½ zᵀK⁻¹z, with z its standardised values, so K⁻¹ is pulled back as the
   * information is. The links' own bends all but cancel over the posterior.
   */
  private void addPrior(Variable field, List<double[]> points, Matrix precision) {
    int[] own = density.space().continuous().elements(field).toArray();
    List<double[]> stepped = points.stream().map(double[]::clone).toList();
    stepped.forEach(point -> Arrays.stream(own).forEach(i -> point[i] += FIELD_STEP));
    List<Map<String, double[]>> before = Points.values(density, points);
    List<Map<String, double[]>> after = Points.values(density, stepped);
    Expression z = PriorDensity.standardised(field);
    List<double[]> slopes = new ArrayList<>();
    for (int k = 0; k < points.size(); k++) {
      slopes.add(
          Vectors.difference(
              Expressions.evaluate(z, after.get(k)), Expressions.evaluate(z, before.get(k))));
      Vectors.scale(1 / FIELD_STEP, slopes.get(k));
    }
    pullBack(density.space().inverseCorrelation(field, before.get(0)), own, slopes, precision);
  }

  /**
   * Adds the mean of DᵀFD, as if the slopes in D were independent of one another.
   *
   * @param owner the coordinate that each row of F belongs to, or −1
   */
  private void pullBack(Matrix information, int[] owner, List<double[]> slopes, Matrix precision) {
    double[] slope = Vectors.mean(slopes);
    double[] variance = slopes.size() > 1 ? Vectors.variances(slopes) : new double[slope.length];
    double[] row = new double[owner.length];
    double[] into = new double[n];
    for (int j = 0; j < owner.length; j++) {
      if (owner[j] >= 0) {
        information.getRow(j, row);
        precision.getRow(owner[j], into);
        scatter(slope[j], row, owner, slope, into);
        // E[slope²] exceeds E[slope]², which matters where a link bends within the posterior.
        into[owner[j]] += variance[j] * row[j];
        precision.putRow(owner[j], into);
      }
    }
  }

  private static void scatter(
      double factor, double[] byInput, int[] owner, double[] slope, double[] into) {
    for (int k = 0; k < owner.length; k++) {
      if (owner[k] >= 0) {
        into[owner[k]] += factor * byInput[k] * slope[k];
      }
    }
  }

  /** Fills in the rows and columns of the coupled coordinates. */
  private void couple(
      List<double[]> points, @Nullable Matrix information, double[] slope, Matrix precision) {
    int p = coupled.length;
    Matrix prior = Matrix.zeros(p, n);
    Matrix seen = Matrix.zeros(p, p);
    Matrix across = Matrix.zeros(p, n);
    try (Matrix jacobians = Matrix.zeros(points.size() * p, Math.max(1, owner.length))) {
      differentiate(points, jacobians, prior);
      if (information != null) {
        Workspace.run(() -> inform(jacobians, information, slope, seen, across));
      }
    }
    Matrix corner = Matrix.zeros(p, p);
    for (int k = 0; k < p; k++) {
      double[] row = prior.getRow(k);
      corner.putRow(k, Vectors.pick(row, coupled));
      Arrays.stream(coupled).forEach(i -> row[i] = 0);
      prior.putRow(k, row);
    }
    Matrix taken = takenUp(precision, across, prior);
    Blas.axpy(1, prior, across);
    prior.close();
    Blas.axpy(-1, taken, corner);
    Blas.axpy(1, positive(corner, seen.diagonal()), taken);
    Blas.axpy(1, taken, seen);
    for (int k = 0; k < p; k++) {
      double[] row = across.getRow(k);
      double[] own = seen.getRow(k);
      IntStream.range(0, p).forEach(l -> row[coupled[l]] = own[l]);
      precision.putRow(coupled[k], row);
      precision.t().putRow(coupled[k], row);
    }
  }

  /**
   * The likelihood's terms.
   *
   * @param seen gets those among the coupled coordinates
   * @param across gets those between them and the others
   */
  private void inform(
      Matrix jacobians, Matrix information, double[] slope, Matrix seen, Matrix across) {
    int p = coupled.length;
    double weight = (double) p / jacobians.rows();
    Matrix informed = Tiled.product(jacobians, information);
    Matrix mean = Matrix.zeros(p, owner.length);
    for (int top = 0; top < jacobians.rows(); top += p) {
      Matrix own = informed.rows(top, top + p);
      Tiled.gemm(weight, own, jacobians.rows(top, top + p).t(), 1, seen);
      Blas.axpy(weight, own, mean);
    }
    for (int k = 0; k < p; k++) {
      double[] row = new double[n];
      scatter(1, mean.getRow(k), owner, slope, row);
      across.putRow(k, row);
    }
  }

  /**
   * Steps each coupled coordinate from each point.
   *
   * @param jacobians gets the inputs' slopes, by point and then by coordinate
   * @param prior gets the mean of those rows of the prior's Hessian, negated
   */
  private void differentiate(List<double[]> points, Matrix jacobians, Matrix prior) {
    int p = coupled.length;
    Parallel.forRanges(
        p,
        Tiled.pieces(p, 2 * Probe.SETS) * Probe.SETS,
        (from, to) -> {
          Probe own = from == 0 ? probe : spare.get();
          for (int first = from; first < to; first += Probe.SETS) {
            Parallel.checkCancelled();
            List<int[]> sets =
                IntStream.range(first, Math.min(to, first + Probe.SETS))
                    .mapToObj(k -> new int[] {coupled[k]})
                    .toList();
            for (int point = 0; point < points.size(); point++) {
              int k = first;
              for (Probe.Change change : own.along(points.get(point), sets)) {
                double perStep = 1 / change.steps()[coupled[k]];
                accumulate(jacobians, point * p + k, perStep, change.inputs());
                accumulate(prior, k++, -perStep / points.size(), change.gradient());
              }
            }
          }
        });
  }

  private static void accumulate(Matrix sum, int row, double weight, double[] change) {
    if (Double.isFinite(Vectors.dot(change, change))) {
      double[] values = sum.getRow(row);
      Vectors.addScaled(weight, change, values);
      sum.putRow(row, values);
    }
  }

  /**
   * How much of the prior's curvature in the coupled coordinates goes once the others may move with
   * them, as children do with a parent. It is the change in the Schur complement, (X + B) A⁻¹ (X +
   * B)ᵀ − X A⁻¹ Xᵀ, and the whole is positive definite if what is left of the prior is.
   *
   * @param precision A, among the uncoupled coordinates
   * @param across X, the likelihood's terms between the two kinds
   * @param prior B, the prior's
   */
  private Matrix takenUp(Matrix precision, Matrix across, Matrix prior) {
    Matrix taken = Matrix.zeros(coupled.length, coupled.length);
    if (!prior.isZero()) {
      Arrays.stream(coupled).forEach(i -> precision.set(i, i, 1));
      try (Matrix factor = DenseMetric.factor(precision);
          Matrix without = across.copy();
          Matrix with = across.copy()) {
        Blas.axpy(1, prior, with);
        Tiled.trsm(factor, without.t());
        Tiled.trsm(factor, with.t());
        Tiled.syrk(1, with, 0, taken);
        Tiled.syrk(-1, without, 1, taken);
      }
      taken.mirrorLower();
    }
    return taken;
  }

  /** The symmetric part of a Hessian, with the signs of any negative eigenvalues turned. */
  private Matrix positive(Matrix hessian, double[] likelihoodDiagonal) {
    int p = coupled.length;
    Matrix symmetric = hessian.t().copy();
    Blas.axpy(1, hessian, symmetric);
    double[] size = new double[p];
    Arrays.setAll(
        size,
        k ->
            Math.sqrt(
                Math.max(Math.abs(hessian.get(k, k)), leastPrior(coupled[k]))
                    + likelihoodDiagonal[k]));
    double[] shrink = Arrays.stream(size).map(s -> s > 0 ? Math.sqrt(0.5) / s : 0).toArray();
    symmetric.scaleRows(shrink);
    symmetric.scaleColumns(shrink);
    Matrix trial = symmetric.copy();
    IntStream.range(0, p).forEach(k -> trial.add(k, k, 1e-10));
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
    IntStream.range(0, p).forEach(k -> symmetric.add(k, k, leastPrior(coupled[k])));
    return symmetric;
  }

  private double leastPrior(int coordinate) {
    return density.flat(coordinate) ? 0 : LEAST_PRIOR;
  }
}
