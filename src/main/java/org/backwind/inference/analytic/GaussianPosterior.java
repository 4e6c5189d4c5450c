package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.inference.Draws;
import org.backwind.inference.Monitor;
import org.backwind.inference.Posterior;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Products;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.Workspace;
import org.backwind.model.Model;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.backwind.model.Variable;
import org.backwind.model.distribution.StandardNormal;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.gaussian.Affine;
import org.backwind.model.gaussian.Normals;
import org.jspecify.annotations.Nullable;

/**
 * The exact posterior of a linear Gaussian model. Its matrices belong to the workspace that was
 * open when it was made. A statistic that does not exist is NaN.
 */
public final class GaussianPosterior implements Posterior {
  /** The posterior mean and variance of each variable less its prior mean given its parents. */
  static final String MEAN = "innovationMean";

  static final String VARIANCE = "innovationVariance";

  private static final int DRAWN_VALUES = 1 << 22;

  private final Problem problem;
  private final StatePrior prior;
  private final Map<String, DataArray> stored;
  private final Solver solver;
  private final Supplier<Solution> solution;
  private final StoredSpread spread;
  private final Supplier<Moments> posteriorFit;

  /** Nothing is solved until it is needed. */
  GaussianPosterior(
      Problem problem,
      Map<String, DataArray> stored,
      Monitor monitor,
      Function<Solver, Solution> method) {
    this.problem = problem;
    this.stored = stored;
    prior = problem.prior();
    Solver own = new Solver(problem, stored, monitor);
    solver = own;
    solution = Workspace.lazy(() -> method.apply(own));
    spread = new StoredSpread(stored.get(VARIANCE), solution);
    posteriorFit = Workspace.lazy(this::fit);
  }

  /** Solves now, so that any fault shows now. */
  GaussianPosterior solved() {
    Solution unused = solution.get();
    return this;
  }

  @Override
  public Model model() {
    return problem.model();
  }

  /** The marginal variances are part of it only once they have been asked for. */
  @Override
  public Map<String, DataArray> state() {
    Map<String, DataArray> state = new LinkedHashMap<>(stored);
    state.put(MEAN, NumberArray.vector(mean()));
    if (spread.asked) {
      state.put(VARIANCE, NumberArray.vector(spread.marginalVariances()));
    }
    state.putAll(solver.kept());
    return state;
  }

  /** All the variables, end to end, in the order of the model. */
  public Expression allVariables() {
    return Expressions.concatenate(
        model().variables().stream().<Expression>map(Variable::reference).toList());
  }

  /** The moments under the prior, without the conditions; null if the expression is not affine. */
  public @Nullable Moments prior(Expression expression) {
    return moments(expression, prior::innovationMean, prior.innovations());
  }

  /** Null if the expression is not affine. A network design has no posterior mean. */
  public @Nullable Moments posterior(Expression expression) {
    return moments(expression, this::reportedMean, spread);
  }

  /** The modelled value of every row, used or not. Its mean reads the sensitivities once. */
  public Moments posteriorFit() {
    return posteriorFit.get();
  }

  /** About how many operations the sds of a fit, or {@link #leaveOneOut}, take. */
  public double fitFlops() {
    double m = problem.readings().size();
    double n = problem.size();
    return 2 * observations().rows() * n * (Math.min(n, m) + prior.innovations().flops());
  }

  /** The sd of every row's error, with the weight, as a prediction has it. */
  public double[] errorSd() {
    Observations observations = observations();
    ModelError modelError = observations.errors().modelError();
    boolean scaled = modelError != null && modelError.scale() != ModelError.Scale.CONSTANT;
    double[] variance =
        KnownErrors.modelVariance(
            observations, scaled ? posteriorFit().mean() : observations.values());
    double[] sd = observations.errors().sd();
    double weight = KnownErrors.weight(observations);
    return IntStream.range(0, sd.length)
        .mapToDouble(i -> Math.sqrt((sd[i] * sd[i] + variance[i]) / weight))
        .toArray();
  }

  public LeaveOneOut leaveOneOut() {
    return LeaveOneOut.of(observations(), observedInnovations(), solution);
  }

  /**
   * The posterior with other rows in use, such as without one site or with a candidate site.
   *
   * @throws ModelException if those rows leave a flat variable undetermined
   */
  public GaussianPosterior using(boolean[] use) {
    Problem other = problem.using(use);
    Map<String, DataArray> start =
        Reuse.of(problem, stored.isEmpty() ? solver.kept() : stored, other);
    return new GaussianPosterior(other, start, Monitor.NONE, Solver::solve).solved();
  }

  /** Independent draws, as one chain. Those of a network design are centred on the prior mean. */
  public Draws draw(int count, long seed) {
    ContinuousSampler normal = Normals.of(seed);
    Map<String, double[]> values = new LinkedHashMap<>();
    model()
        .variables()
        .forEach(v -> values.put(v.name(), new double[Math.multiplyExact(count, v.size())]));
    double[] centre = prior.state().at(mean());
    int batch = Math.max(64, DRAWN_VALUES / Math.max(problem.size(), 1));
    for (int first = 0; first < count; first += batch) {
      try (Matrix noise = solution.get().noise(Math.min(batch, count - first), normal)) {
        for (int k = 0; k < noise.rows(); k++) {
          double[] x = new Affine(centre, prior.state().slope()).at(noise.getRow(k));
          for (Variable v : model().variables()) {
            System.arraycopy(
                x,
                prior.layout().offset(v.name()),
                values.get(v.name()),
                (first + k) * v.size(),
                v.size());
          }
        }
      }
    }
    return new Draws(1, count, values);
  }

  /** The degrees of freedom for signal: the trace of the averaging kernel. */
  public double dofs() {
    if (problem.observed() == null) {
      return 0;
    }
    double trace = solution.get().trace();
    for (Readings conditions : problem.conditions()) {
      double[] variance =
          Variances.streamed(conditions.design().after(prior.state()), problem.size(), spread);
      trace -=
          IntStream.range(0, variance.length)
              .mapToDouble(i -> variance[i] / conditions.errors().covariance(i, i))
              .sum();
    }
    return Math.max(0, trace);
  }

  /** (x̂ − xₐ)ᵀ·B⁻¹·(x̂ − xₐ), to which flat variables add nothing. */
  public double priorCost() {
    return problem.design() ? Double.NaN : solution.get().priorCost();
  }

  /** The observations' rᵀ·R⁻¹·r at the posterior mean, with the weight. */
  public double misfit() {
    if (problem.observed() == null) {
      return problem.design() ? Double.NaN : 0;
    }
    double[] x = prior.state().at(mean());
    double ofConditions =
        problem.conditions().stream().mapToDouble(c -> c.misfit(c.design().at(x))).sum();
    return Math.max(0, solution.get().cost() - priorCost() - ofConditions);
  }

  /** log p(values | conditions), which a flat prior leaves undefined. */
  public double logEvidence() {
    Readings observed = problem.observed();
    if (model().observations() == null
        || problem.design()
        || prior.innovations().flats().length > 0) {
      return Double.NaN;
    } else if (observed == null) {
      return 0;
    }
    double deviance = deviance();
    if (!model().conditions().isEmpty()) {
      deviance -= Workspace.scoped(() -> using(new boolean[observations().rows()]).deviance());
    }
    return -0.5 * deviance - observed.size() * StandardNormal.LOG_ROOT_TWO_PI;
  }

  private double deviance() {
    return solution.get().cost() + solution.get().logDeterminant();
  }

  /**
   * Σ·Hᵀ·R⁻¹·H: how the estimate of each of {@link #allVariables} answers to the true value of
   * each.
   */
  public Matrix averagingKernel() {
    Readings observed = problem.observed();
    if (observed == null) {
      return Matrix.zeros(problem.size(), problem.size());
    }
    return Workspace.keeping(
        () -> {
          SparseMatrix transfer = prior.state().slope();
          Matrix covariance = Products.times(transfer, spread.covarianceTimes(Matrix.of(transfer)));
          return solver.informationTimes(observed, covariance);
        });
  }

  /**
   * How far the posterior mean of {@link #allVariables} moves when their prior mean moves by δ.
   * That is δ less what the observations and conditions undo: (I − Σ·Jᵀ·R⁻¹·J)·δ, within the exact
   * conditions.
   */
  public double[] movedBy(double[] shift) {
    SparseMatrix transfer = prior.state().slope();
    Readings observed = problem.observed();
    return Workspace.scoped(
        () -> {
          Matrix delta = Matrix.row(shift);
          Matrix pull =
              observed == null
                  ? Matrix.zeros(1, shift.length)
                  : solver.informationTimes(observed, delta);
          for (Readings conditions : problem.conditions()) {
            Design slope = conditions.design().slope();
            slope.addTransposeTimes(Matrix.row(conditions.precisionTimes(slope.at(shift))), pull);
          }
          Matrix move = Products.times(prior.innovationsOfState().slope(), delta);
          solution.get().keepConditions(move);
          Blas.axpy(-1, spread.covarianceTimes(Products.transposeTimes(transfer, pull)), move);
          return transfer.times(move.toArray());
        });
  }

  private @Nullable Moments moments(
      Expression expression, Supplier<double[]> centre, Spread about) {
    Affine form = Affine.of(expression, prior.layout());
    if (form == null) {
      return null;
    }
    Affine ofInnovations = form.after(prior.state());
    return new Moments(
        () -> ofInnovations.at(centre.get()), ofInnovations.slope(), problem.size(), about);
  }

  private Moments fit() {
    Design design = Objects.requireNonNull(problem.modelled()).after(prior.state());
    return new Moments(() -> design.at(reportedMean()), design, problem.size(), spread);
  }

  private double[] mean() {
    DataArray mean = stored.get(MEAN);
    return mean != null ? mean.numbers() : solution.get().mean();
  }

  private double[] reportedMean() {
    return problem.design() ? Arrays.stream(mean()).map(value -> Double.NaN).toArray() : mean();
  }

  private @Nullable Readings observedInnovations() {
    return problem.observed() == null ? null : problem.observed().after(prior.state());
  }

  private Observations observations() {
    return Objects.requireNonNull(model().observations(), "the model has no observations");
  }

  /** A solution that is not computed for what was stored. */
  private static final class StoredSpread implements Spread {
    private final @Nullable DataArray variances;
    private final Supplier<Solution> solution;
    private volatile boolean asked;

    StoredSpread(@Nullable DataArray variances, Supplier<Solution> solution) {
      this.variances = variances;
      this.solution = solution;
    }

    @Override
    public double[] marginalVariances() {
      asked = true;
      return variances != null ? variances.numbers() : solution.get().marginalVariances();
    }

    @Override
    public double[] variance(Matrix rows) {
      return solution.get().variance(rows);
    }

    @Override
    public Matrix covariance(Matrix rows) {
      return solution.get().covariance(rows);
    }

    @Override
    public Matrix covarianceTimes(Matrix rows) {
      return solution.get().covarianceTimes(rows);
    }
  }
}
