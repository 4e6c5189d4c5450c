package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Products;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;
import org.backwind.model.ModelException;
import org.backwind.model.gaussian.Affine;

/** A solution given also that C·e + d = 0, for conditions that are independent of one another. */
final class ConstrainedSolution implements Solution {
  /**
   * A variance this far below the unconstrained one is rounding, and the value is held constant.
   */
  private static final double HELD = 1e-27;

  private final Solution free;
  private final Stack readings;
  private final Affine constraints;

  /** The factor of Q = C·Σ·Cᵀ. */
  private final Matrix factor;

  /** K, with Kᵀ·K = Σ·Cᵀ·Q⁻¹·C·Σ, which is what the conditions take from Σ. */
  private final Matrix gain;

  private final double[] mean;
  private final double cost;
  private final Supplier<double[]> marginalVariances = Workspace.lazy(this::diagonal);
  private final Supplier<Double> misfit;

  ConstrainedSolution(Solution free, Stack readings, Affine constraints) {
    this.free = free;
    this.readings = readings;
    this.constraints = constraints;
    try (Matrix rows = Matrix.of(constraints.slope())) {
      factor = free.covariance(rows);
      gain = free.covarianceTimes(rows);
    }
    if (!Cholesky.factor(factor) || !(Cholesky.condition(factor) < 1e13)) {
      throw new ModelException(
          "/conditions",
          "given the priors and the data, the exact conditions are too close to one another to solve in"
              + " double precision; remove one, or give it an uncertainty with the ~ form");
    }
    Tiled.trsm(factor, gain);
    try (Matrix gap = Matrix.row(constraints.at(free.mean()));
        Matrix point = Matrix.row(free.mean())) {
      Blas.trsm(factor, gap.t());
      cost = free.cost() + gap.sumOfSquares();
      satisfy(point, constraints.constant());
      mean = point.toArray();
    }
    misfit =
        Workspace.lazy(
            () -> Workspace.scoped(() -> readings.misfit(Matrix.row(readings.at(mean)))));
  }

  /** Moves each row v to where C·v + d = 0. The second step removes the rounding of the first. */
  private void satisfy(Matrix points, double[] constant) {
    for (int step = 0; step < 2; step++) {
      try (Matrix gaps = Products.times(constraints.slope(), points);
          Matrix shift = Matrix.row(constant)) {
        for (int i = 0; i < gaps.rows(); i++) {
          Blas.axpy(1, shift, 0, gaps, i);
        }
        Tiled.trsm(factor, gaps.t());
        Tiled.gemm(-1, gaps, gain, 1, points);
      }
    }
  }

  /**
   * F less its regression on C. Its covariance without the conditions is that of F with them, and
   * no subtraction of variances is left to cancel. A function that the conditions fix becomes zero.
   */
  private Matrix project(Matrix rows) {
    return Workspace.keeping(
        () -> {
          Matrix rest = rows.copy();
          for (int step = 0; step < 2; step++) {
            Matrix slopes = Tiled.product(rest, gain.t());
            Tiled.trsm(factor.t(), slopes.t());
            Blas.axpy(-1, Products.transposeTimes(constraints.slope(), slopes), rest);
          }
          return rest;
        });
  }

  @Override
  public double[] variance(Matrix rows) {
    try (Matrix rest = project(rows)) {
      double[] variance = free.variance(rest);
      held(rows, variance).forEach(i -> variance[i] = 0);
      return variance;
    }
  }

  @Override
  public Matrix covariance(Matrix rows) {
    try (Matrix rest = project(rows)) {
      Matrix covariance = free.covariance(rest);
      for (int i : held(rows, covariance.diagonal()).toArray()) {
        covariance.rows(i, i + 1).clear();
        covariance.columns(i, i + 1).clear();
      }
      return covariance;
    }
  }

  private IntStream held(Matrix rows, double[] variance) {
    try (Matrix taken = Tiled.product(rows, gain.t())) {
      double[] squares = taken.rowSquares();
      return IntStream.range(0, squares.length).filter(i -> variance[i] < HELD * squares[i]);
    }
  }

  @Override
  public Matrix covarianceTimes(Matrix rows) {
    try (Matrix rest = project(rows)) {
      return free.covarianceTimes(rest);
    }
  }

  @Override
  public double[] marginalVariances() {
    return marginalVariances.get();
  }

  private double[] diagonal() {
    double[] before = free.marginalVariances();
    double[] variance = gain.t().rowSquares();
    Arrays.setAll(variance, j -> before[j] - variance[j]);
    SparseMatrix units = Affine.part(0, before.length, before.length).slope();
    Variances.recompute(variance, j -> variance[j] < Variances.CANCELLED * before[j], units, this);
    return variance;
  }

  @Override
  public double[] mean() {
    return mean;
  }

  @Override
  public Matrix noise(int count, ContinuousSampler normal) {
    Matrix draws = free.noise(count, normal);
    keepConditions(draws);
    return draws;
  }

  @Override
  public void keepConditions(Matrix changes) {
    satisfy(changes, new double[constraints.size()]);
  }

  @Override
  public double cost() {
    return cost;
  }

  @Override
  public double priorCost() {
    return Math.max(0, cost - misfit.get());
  }

  @Override
  public double logDeterminant() {
    return free.logDeterminant() + Cholesky.logDeterminant(factor);
  }

  @Override
  public double trace() {
    try (Matrix seen = readings.times(gain)) {
      return free.trace() - readings.misfit(seen);
    }
  }
}
