package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.numbers.core.Sum;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Linalg;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Products;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;
import org.backwind.model.gaussian.Affine;
import org.backwind.model.gaussian.Normals;

/**
 * The posterior by an m × m factorisation. The state is split into many elements u, which are
 * integrated out to give S = J·B·Jᵀ + R = L·Lᵀ, and a few β, whose priors are flat or so vague that
 * they would swamp S. Those are solved for in state space, from the readings W·β + L⁻¹·c ~ N(0, I)
 * with W = L⁻¹·J_β. This is universal kriging.
 */
final class ObservationSpaceSolution implements Solution {
  /**
   * The relative error that prior − explained variance may have before it is computed otherwise.
   */
  private static final double TOLERANCE = 1e-7;

  private final Stack readings;
  private final BlockPrior whole;
  private final BlockPrior many;
  private final SparseMatrix few;
  private final Matrix factor;
  private final Matrix w;
  private final StateSpaceSolution inner;
  private final double cancelled;
  private final double[] mean;
  private final double priorCost;
  private final Supplier<Diagonal> diagonal;

  private record Diagonal(double[] variance, double trace) {}

  ObservationSpaceSolution(SignalCovariance signal, BlockPrior prior, DoubleConsumer progress) {
    readings = signal.readings();
    whole = prior;
    many = prior.without(signal.few());
    few = SparseMatrix.selector(signal.few(), prior.size());
    factor = signal.factor();
    cancelled = Math.min(0.5, 4 * Linalg.EPSILON * Math.max(1, signal.condition()) / TOLERANCE);
    w = whitenedColumns(signal.few());
    double[] constant = readings.at(new double[prior.size()]);
    inner = solveFew(signal.few(), constant);
    try (Matrix residual =
        Matrix.row(
            signal.few().length == 0
                ? constant
                : readings.at(few.transpose().times(inner.mean())))) {
      Cholesky.solve(factor, residual.t());
      try (Matrix pull = readings.transposeTimes(residual);
          Matrix shift = many.covarianceTimes(pull)) {
        priorCost = inner.priorCost() + Blas.dot(pull, 0, shift, 0);
        mean = few.transpose().times(inner.mean());
        Arrays.setAll(mean, j -> mean[j] - shift.get(0, j));
      }
    }
    diagonal = Workspace.lazy(() -> Workspace.scoped(() -> diagonal(signal, progress)));
  }

  private Matrix whitenedColumns(int[] elements) {
    Matrix columns = Matrix.zeros(readings.size(), elements.length);
    readings
        .touching(j -> Arrays.binarySearch(elements, j) >= 0)
        .forEachRow(
            (i, row, constant) -> {
              for (int k = 0; k < elements.length; k++) {
                columns.set(i, k, row.at(elements[k]));
              }
            });
    Tiled.trsm(factor, columns);
    return columns;
  }

  private StateSpaceSolution solveFew(int[] elements, double[] atZero) {
    double[] ones = new double[readings.size()];
    Arrays.fill(ones, 1);
    try (Matrix constant = Matrix.row(atZero)) {
      Blas.trsm(factor, constant.t());
      Readings whitened = Readings.independent(Design.of(w, constant.toArray()), ones);
      int size = elements.length;
      return StateSpaceSolution.of(
          new Stack(List.of(whitened), size),
          () -> NormalEquations.gram(whitened, rows -> {}),
          Affine.part(0, size, size),
          whole.only(elements));
    } catch (Undetermined fault) {
      throw fault.within(elements);
    }
  }

  @Override
  public double[] mean() {
    return mean;
  }

  /** Matheron's rule: a draw from the prior, corrected by the readings that it would have given. */
  @Override
  public Matrix noise(int count, ContinuousSampler normal) {
    Matrix draws = Normals.matrix(count, whole.size(), normal);
    Workspace.run(
        () -> {
          many.colour(draws);
          Blas.axpy(1, Products.transposeTimes(few, inner.noise(count, normal)), draws);
          Matrix residuals = readings.times(draws);
          readings.addNoise(residuals, normal);
          Cholesky.solve(factor, residuals.t());
          Matrix shift = readings.transposeTimes(residuals);
          many.multiply(shift);
          Blas.axpy(-1, shift, draws);
        });
    return draws;
  }

  @Override
  public double cost() {
    return Math.max(inner.cost(), priorCost);
  }

  @Override
  public double priorCost() {
    return priorCost;
  }

  @Override
  public double logDeterminant() {
    return Cholesky.logDeterminant(factor) + inner.logDeterminant();
  }

  @Override
  public double trace() {
    return diagonal.get().trace();
  }

  @Override
  public double[] marginalVariances() {
    return diagonal.get().variance();
  }

  private Diagonal diagonal(SignalCovariance signal, DoubleConsumer progress) {
    Matrix precision = factor.copy();
    Cholesky.invertProduct(precision);
    double[] explained = signal.explainedVariance(precision, progress);
    // Not knowing β takes Yᵀ·Y from the readings' precision, where Y = (L⁻ᵀ·W·V)ᵀ and Σ_β = V·Vᵀ.
    Matrix y = inner.timesRoot(w).t().copy();
    Tiled.trsm(factor.t(), y.t());
    double[] restored = many.covarianceTimes(readings.transposeTimes(y)).t().rowSquares();
    double[] prior = many.marginalVariances();
    double[] variance = few.transpose().times(inner.marginalVariances());
    Arrays.setAll(variance, j -> variance[j] + prior[j] - explained[j] + restored[j]);
    int size = variance.length;
    Variances.recompute(
        variance,
        j -> variance[j] < cancelled * prior[j],
        Affine.part(0, size, size).slope(),
        this);

    Sum trace = Sum.of(readings.size()).add(y.rowProducts(readings.covarianceTimes(y)));
    readings.forEachCovariance(
        (i, j, value) -> trace.add((i == j ? -1 : -2) * value * precision.get(i, j)));
    return new Diagonal(variance, trace.getAsDouble());
  }

  @Override
  public double[] variance(Matrix rows) {
    return Workspace.scoped(
        () -> {
          double[] variance = new double[rows.rows()];
          for (Pair term : new Image(rows).terms()) {
            double[] products = term.left.rowProducts(term.right);
            Arrays.setAll(variance, i -> variance[i] + term.sign * products[i]);
          }
          return variance;
        });
  }

  @Override
  public Matrix covariance(Matrix rows) {
    Matrix covariance = Matrix.zeros(rows.rows(), rows.rows());
    Workspace.run(
        () ->
            new Image(rows)
                .terms()
                .forEach(t -> Tiled.gemmLower(t.sign, t.left, t.right, 1, covariance)));
    covariance.mirrorLower();
    return covariance;
  }

  @Override
  public Matrix covarianceTimes(Matrix rows) {
    return Workspace.keeping(
        () -> {
          Image image = new Image(rows);
          Matrix product = many.covarianceTimes(image.unexplained(image.gain()));
          Blas.axpy(1, Products.transposeTimes(few, inner.rootTimes(image.ofFew)), product);
          return product;
        });
  }

  /** The term sign·left·rightᵀ of a covariance. */
  private record Pair(double sign, Matrix left, Matrix right) {}

  /** Linear functions F of the state, as the readings see them. */
  private final class Image {
    private final Matrix rows;

    /** F·B. */
    private final Matrix withPrior;

    /** C = F·B·Jᵀ·L⁻ᵀ. */
    private final Matrix seen;

    /** E = (F_β − C·W)·V. */
    private final Matrix ofFew;

    Image(Matrix rows) {
      this.rows = rows;
      withPrior = many.covarianceTimes(rows);
      seen = readings.times(withPrior);
      Tiled.trsm(factor, seen.t());
      Matrix direct = Products.times(few, rows);
      Tiled.gemm(-1, seen, w, 1, direct);
      ofFew = inner.timesRoot(direct);
    }

    /**
     * F·B·Fᵀ − C·Cᵀ + E·Eᵀ or, where that cancels, Joseph's form (F − K·J)·B·(F − K·J)ᵀ + K·R·Kᵀ,
     * whose terms are positive and which an error in the gain K reaches only in second order.
     */
    List<Pair> terms() {
      double[] prior = rows.rowProducts(withPrior);
      double[] explained = seen.rowSquares();
      double[] restored = ofFew.rowSquares();
      if (IntStream.range(0, prior.length)
          .allMatch(i -> prior[i] - explained[i] + restored[i] >= cancelled * prior[i])) {
        return List.of(
            new Pair(1, rows, withPrior), new Pair(-1, seen, seen), new Pair(1, ofFew, ofFew));
      }
      Matrix gain = gain();
      Matrix unexplained = unexplained(gain);
      return List.of(
          new Pair(1, unexplained, whole.covarianceTimes(unexplained)),
          new Pair(1, gain, readings.covarianceTimes(gain)));
    }

    /** K = (C + E·Vᵀ·Wᵀ)·L⁻¹. */
    Matrix gain() {
      Matrix gain = seen.copy();
      Tiled.gemm(1, inner.rootTimes(ofFew.copy()), w.t(), 1, gain);
      Tiled.trsm(factor.t(), gain.t());
      return gain;
    }

    Matrix unexplained(Matrix gain) {
      Matrix unexplained = readings.transposeTimes(gain);
      unexplained.scale(-1);
      Blas.axpy(1, rows, unexplained);
      return unexplained;
    }
  }
}
