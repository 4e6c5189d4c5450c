package org.backwind.inference.analytic;

import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Linalg;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;
import org.backwind.model.gaussian.Affine;
import org.backwind.model.gaussian.Normals;

/** The posterior by an n × n factorisation: Σ = Λ·L⁻ᵀ·L⁻¹·Λᵀ, with L from a {@link Triangle}. */
final class StateSpaceSolution implements Solution {
  /** The error that rounding may leave in the mean, in posterior sds, or relative to the cost. */
  private static final double TOLERANCE = 1e-8;

  /** Up to this many values in J, refinement costs under a millisecond and is always done. */
  private static final long ALWAYS_REFINED = 10_000;

  private static final int MOST_REFINEMENTS = 3;

  private final BlockPrior prior;
  private final Matrix inverse;
  private final Matrix z;
  private final double logDeterminant;
  private final Supplier<double[]> whitenedVariances;
  private final Supplier<double[]> marginalVariances;
  private double cost;

  private StateSpaceSolution(Triangle triangle, BlockPrior prior, Stack readings) {
    this.prior = prior;
    z = triangle.solve();
    cost = triangle.cost();
    inverse = triangle.factor();
    logDeterminant =
        Cholesky.logDeterminant(inverse) + readings.parts().stream().mapToDouble(Readings::logDeterminant).sum();
    Cholesky.invert(inverse);
    whitenedVariances = Workspace.lazy(() -> inverse.t().rowSquares());
    marginalVariances = Workspace.lazy(this::diagonal);
  }

  /**
   * Solves for e, given readings of x = state(e).
   *
   * @param gram the lower triangle of [J | c]ᵀ·R⁻¹·[J | c] for x, which is consumed
   */
  static StateSpaceSolution of(Stack readingsOfState, Matrix gram, Affine state, BlockPrior prior) {
    double[] squares = gram.diagonal();
    Stack readings = readingsOfState.after(state);
    Triangle quick = Triangle.byCholesky(NormalEquations.after(gram, state), prior);
    Triangle triangle = quick != null ? quick : Triangle.byQr(readings, prior);
    StateSpaceSolution solution = new StateSpaceSolution(triangle, prior, readings);
    // Sums of this size have cancelled to give the gradient and the cost.
    double[] x = state.at(solution.mean());
    double cancelled = squares[x.length] + IntStream.range(0, x.length).mapToDouble(j -> squares[j] * x[j] * x[j]).sum();
    if (quick == null
        || (long) readings.size() * x.length <= ALWAYS_REFINED
        || Linalg.EPSILON * Math.sqrt(triangle.condition() * cancelled) > 10 * TOLERANCE
        || Linalg.EPSILON * cancelled > TOLERANCE * Math.max(1, solution.cost)) {
      solution.refine(readings);
    }
    return solution;
  }

  /** Newton steps on a gradient that is summed in twice the working precision. */
  private void refine(Stack readings) {
    for (int step = 0; step < MOST_REFINEMENTS; step++) {
      NormalEquations.Slope slope = NormalEquations.slope(readings, mean());
      try (Matrix gradient = Matrix.row(slope.gradient())) {
        prior.colourTransposed(gradient);
        properElements().forEach(j -> gradient.add(0, j, z.get(0, j)));
        Blas.trmm(inverse, gradient.t());
        double gain = gradient.sumOfSquares();
        cost = slope.misfit() + priorCost() - gain;
        Blas.trmm(inverse.t(), gradient.t());
        Blas.axpy(-1, gradient, z);
        if (gain < TOLERANCE * TOLERANCE) {
          return;
        }
      }
    }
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
    return properElements().mapToDouble(j -> Math.pow(z.get(0, j), 2)).sum();
  }

  @Override
  public double logDeterminant() {
    return logDeterminant;
  }

  @Override
  public double trace() {
    double[] variance = whitenedVariances.get();
    return IntStream.range(0, variance.length).mapToDouble(j -> prior.flat(j) ? 1 : 1 - variance[j]).sum();
  }

  @Override
  public double[] marginalVariances() {
    return marginalVariances.get();
  }

  private double[] diagonal() {
    if (prior.blocks().isEmpty()) {
      double[] variance = whitenedVariances.get().clone();
      properElements().forEach(j -> variance[j] *= prior.sd(j) * prior.sd(j));
      return variance;
    }
    try (Matrix root = inverse.copy()) {
      prior.colour(root);
      return root.t().rowSquares();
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

  /** F·V, where V = Λ·L⁻ᵀ is a root of Σ. */
  Matrix timesRoot(Matrix rows) {
    Matrix image = rows.copy();
    prior.colourTransposed(image);
    Tiled.trmm(inverse, image.t());
    return image;
  }

  /** Replaces each row v by V·v, and returns the matrix. */
  Matrix rootTimes(Matrix rows) {
    Tiled.trmm(inverse.t(), rows.t());
    prior.colour(rows);
    return rows;
  }

  private IntStream properElements() {
    return IntStream.range(0, prior.size()).filter(j -> !prior.flat(j));
  }
}
