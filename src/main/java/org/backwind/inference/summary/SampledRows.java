package org.backwind.inference.summary;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.backwind.inference.diagnostics.Convergence;
import org.backwind.inference.diagnostics.ImportanceWeights;
import org.backwind.linalg.Parallel;
import org.backwind.model.Observations;
import org.backwind.model.expression.Expression;
import org.backwind.model.simulation.Points;
import org.backwind.model.simulation.Prediction;
import org.jspecify.annotations.Nullable;

/** The rows of a sampled posterior. Other fits come from its draws by importance sampling. */
final class SampledRows implements Rows {
  /** Weights that leave fewer effective draws than this give no usable sd, whatever their k. */
  private static final double LEAST_EFFECTIVE_DRAWS = 100;

  private final Marginals marginals;
  private final Observations observations;
  private final Points draws;
  private final Likelihoods likelihoods;
  private double @Nullable [] fitted;

  SampledRows(Marginals marginals, Observations observations, int count) {
    this.marginals = marginals;
    this.observations = observations;
    draws = marginals.thinned(count);
    likelihoods = new Likelihoods(new Prediction(observations, draws));
  }

  @Override
  public Predictive predictive() {
    return Predictive.sampled(likelihoods.draws(), marginals.seed());
  }

  @Override
  public PointScores leaveOneOut() {
    int[] rows = observations.fittedRows();
    double[] scores = Numbers.missing(observations.rows());
    double[] shapes = Numbers.missing(observations.rows());
    AtomicInteger unreliable = new AtomicInteger();
    double[][] logs = rows.length == 0 ? new double[0][] : likelihoods.conditional(rows);
    Parallel.forEach(
        rows.length,
        k -> {
          ImportanceWeights weights = weights(Arrays.stream(logs[k]).map(log -> -log).toArray());
          scores[rows[k]] = weights.logMeanExp(logs[k]);
          shapes[rows[k]] = weights.paretoK();
          unreliable.addAndGet(weights.reliable() ? 0 : 1);
        });
    Method method = unreliable.get() == 0 ? Method.PSIS : Method.UNRELIABLE;
    return new PointScores(scores, shapes, unreliable.get(), method);
  }

  private ImportanceWeights weights(double[] logRatios) {
    int chains = marginals.draws().chains();
    double ess = Convergence.of(logRatios, 0, 1, chains, draws.count() / chains).bulkEss();
    return ImportanceWeights.of(logRatios, ess < draws.count() ? ess / draws.count() : 1);
  }

  @Override
  public double logDensity(int row) {
    return ImportanceWeights.logSumExp(likelihoods.marginal(row, false)) - Math.log(draws.count());
  }

  @Override
  public Refit using(boolean[] use, Expression expression) {
    if (Sites.using(observations, use, false).fittedRows().length == 0
        && marginals.model().conditions().isEmpty()) {
      return new Refit(marginals.prior(expression), Method.EXACT, Double.NaN);
    }
    ImportanceWeights weights = weights(logRatios(use));
    double[] shares = Arrays.stream(weights.logWeights()).map(Math::exp).toArray();
    double squares = Arrays.stream(shares).map(share -> share * share).sum();
    int size = expression.size();
    Moments moments = Moments.missing(size);
    if (!weights.reliable() || 1 / squares < LEAST_EFFECTIVE_DRAWS) {
      return new Refit(moments, Method.UNRELIABLE, weights.paretoK());
    }
    double[] values = draws.evaluate(expression);
    for (int i = 0; i < size; i++) {
      double mean = 0;
      double variance = 0;
      for (int draw = 0; draw < shares.length; draw++) {
        mean += shares[draw] * values[draw * size + i];
      }
      for (int draw = 0; draw < shares.length; draw++) {
        variance += shares[draw] * Math.pow(values[draw * size + i] - mean, 2);
      }
      moments.mean()[i] = mean;
      moments.sd()[i] = Math.sqrt(variance / (1 - squares));
    }
    return new Refit(moments, Method.PSIS, weights.paretoK());
  }

  /** The log likelihood of the rows that would be fitted, less that of those that were. */
  private double[] logRatios(boolean[] use) {
    int[] before = observations.fittedRows();
    int[] after = Sites.using(observations, use, false).fittedRows();
    boolean independent = likelihoods.independent();
    if (fitted == null && !independent) {
      fitted = likelihoods.joint(before);
    }
    double[] gained = likelihoods.joint(independent ? without(after, before) : after);
    double[] lost = fitted == null ? likelihoods.joint(without(before, after)) : fitted;
    return IntStream.range(0, gained.length)
        .mapToDouble(draw -> gained[draw] - lost[draw])
        .toArray();
  }

  private static int[] without(int[] rows, int[] ascending) {
    return Arrays.stream(rows).filter(row -> Arrays.binarySearch(ascending, row) < 0).toArray();
  }
}
