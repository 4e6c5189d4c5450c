package org.backwind.inference.analytic;

import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.linalg.Blas;
import org.backwind.linalg.InverseRoot;
import org.backwind.linalg.Linalg;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.gaussian.Affine;
import org.backwind.model.gaussian.Normals;

/** The posterior by an n × n factorisation: Σ = Λ·Wᵀ·W·Λᵀ, with W from {@link LeastSquares}. */
final class StateSpaceSolution implements Solution {
  /** The error that rounding may leave in the mean, in posterior sds, or relative to the cost. */
  private static final double TOLERANCE = 1e-8;

  /** Up to this many values in J, refinement costs under a millisecond and is always done. */
  private static final long ALWAYS_REFINED = 10_000;

  private static final int MOST_REFINEMENTS = 3;

  private final BlockPrior prior;
  private final InverseRoot root;
  private final Matrix z;
  private final double logDeterminant;
  private final Supplier<double[]> whitenedVariances;
  private final Supplier<double[]> marginalVariances;
  private double cost;

  private StateSpaceSolution(LeastSquares problem, BlockPrior prior, Stack readings) {
    this.prior = prior;
    root = problem.root();
    z = problem.w().copy();
    z.scale(-1);
    root.applyTransposed(z);
    cost = problem.cost();
    logDeterminant =
        root.logDeterminant()
            + readings.parts().stream().mapToDouble(Readings::logDeterminant).sum();
    whitenedVariances = Workspace.lazy(root::inverseDiagonal);
    marginalVariances = Workspace.lazy(this::diagonal);
  }

  /**
   * Solves for e, given readings of x = state(e).
   *
   * @param gram makes the lower triangle of [J | c]ᵀ·R⁻¹·[J | c] for x, if it is needed
   */
  static StateSpaceSolution of(
      Stack readingsOfState, Supplier<Matrix> gram, Affine state, BlockPrior prior) {
    Stack readings = readingsOfState.after(state);
    LeastSquares banded = LeastSquares.bySkyline(readings, prior);
    if (banded != null) {
      return new StateSpaceSolution(banded, prior, readings).refined(readings);
    }
    Matrix matrix = gram.get();
    double[] squares = matrix.diagonal();
    LeastSquares quick = LeastSquares.byCholesky(NormalEquations.after(matrix, state), prior);
    if (quick == null) {
      return new StateSpaceSolution(LeastSquares.byQr(readings, prior), prior, readings)
          .refined(readings);
    }
    StateSpaceSolution solution = new StateSpaceSolution(quick, prior, readings);
    // Sums of this size have cancelled to give the gradient and the cost.
    double[] x = state.at(solution.mean());
    double[] centre = state.constant();
    double cancelled =
        squares[x.length]
            + IntStream.range(0, x.length)
                .mapToDouble(j -> squares[j] * (x[j] * x[j] + centre[j] * centre[j]))
                .sum();
    boolean doubtful =
        Linalg.EPSILON * Math.sqrt(quick.condition() * cancelled) > 10 * TOLERANCE
            || Linalg.EPSILON * cancelled > TOLERANCE * Math.max(1, solution.cost);
    return doubtful || (long) readings.size() * x.length <= ALWAYS_REFINED
        ? solution.refined(readings)
        : solution;
  }

  /**
   * Newton steps on a gradient that is summed in twice the working precision. They add up apart
   * from the start, since rounding the mean itself would put a floor under its error.
   */
  private StateSpaceSolution refined(Stack readings) {
    double[] start = mean();
    double[] shift = new double[start.length];
    for (int step = 0; step < MOST_REFINEMENTS; step++) {
      NormalEquations.Slope slope = NormalEquations.slope(readings, start, shift);
      try (Matrix gradient = Matrix.row(slope.gradient())) {
        prior.colourTransposed(gradient);
        prior.proper().forEach(j -> gradient.add(0, j, z.get(0, j)));
        root.apply(gradient);
        double gain = gradient.sumOfSquares();
        cost = slope.misfit() + priorCost() - gain;
        root.applyTransposed(gradient);
        Blas.axpy(-1, gradient, z);
        if (gain < TOLERANCE * TOLERANCE) {
          break;
        }
        prior.colour(gradient);
        Vectors.addScaled(-1, gradient.toArray(), shift);
      }
    }
    return this;
  }

  @Override
  public double[] mean() {
    try (Matrix e = z.copy()) {
      prior.colour(e);
      return e.toArray();
    }
  }

  @Override
  public Matrix noise(int count, ContinuousSampler normal) {
    return rootTimes(Normals.matrix(count, prior.size(), normal));
  }

  @Override
  public double cost() {
    return Math.max(cost, priorCost());
  }

  @Override
  public double priorCost() {
    return prior.proper().mapToDouble(j -> Math.pow(z.get(0, j), 2)).sum();
  }

  @Override
  public double logDeterminant() {
    return logDeterminant;
  }

  @Override
  public double trace() {
    double[] variance = whitenedVariances.get();
    return IntStream.range(0, variance.length)
        .mapToDouble(j -> prior.flat(j) ? 1 : 1 - variance[j])
        .sum();
  }

  @Override
  public double[] marginalVariances() {
    return marginalVariances.get();
  }

  private double[] diagonal() {
    if (prior.blocks().isEmpty()) {
      double[] variance = whitenedVariances.get().clone();
      prior.proper().forEach(j -> variance[j] *= prior.sd(j) * prior.sd(j));
      return variance;
    }
    try (Matrix whole = Matrix.identity(prior.size())) {
      return rootTimes(whole).t().rowSquares();
    }
  }

  @Override
  public double[] variance(Matrix rows) {
    try (Matrix image = timesRoot(rows)) {
      return image.rowSquares();
    }
  }

  @Override
  public Matrix covariance(Matrix rows) {
    try (Matrix image = timesRoot(rows)) {
      return Tiled.symmetricProduct(image, image);
    }
  }

  @Override
  public Matrix covarianceTimes(Matrix rows) {
    return rootTimes(timesRoot(rows));
  }

  /** F·V, where V = Λ·Wᵀ is a root of Σ. */
  Matrix timesRoot(Matrix rows) {
    Matrix image = rows.copy();
    prior.colourTransposed(image);
    root.apply(image);
    return image;
  }

  /** Replaces each row v by V·v, and returns the matrix. */
  Matrix rootTimes(Matrix rows) {
    root.applyTransposed(rows);
    prior.colour(rows);
    return rows;
  }
}
