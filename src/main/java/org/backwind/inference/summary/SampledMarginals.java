package org.backwind.inference.summary;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.backwind.inference.Draws;
import org.backwind.inference.diagnostics.Convergence;
import org.backwind.inference.diagnostics.Convergence.Statistics;
import org.backwind.inference.mcmc.SampledPosterior;
import org.backwind.model.Derived;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Reference;

/** Marginals from Markov chains. */
final class SampledMarginals extends Marginals {
  private final Draws draws;
  private final PriorMoments priors;

  /** What the sampler or an earlier call has worked out, by {@link #key}. */
  private final Map<Object, Statistics[]> known = new HashMap<>();

  SampledMarginals(SampledPosterior posterior, long seed) {
    super(posterior.model(), seed);
    draws = posterior.draws();
    priors = new PriorMoments(model(), seed);
    model().variables().forEach(variable -> adopt(posterior, subject(variable)));
    model().totals().forEach(total -> adopt(posterior, total));
  }

  private void adopt(SampledPosterior posterior, Derived subject) {
    Statistics[] statistics = posterior.statistics().get(subject.name());
    if (statistics != null) {
      known.put(key(subject.expression()), statistics);
    }
  }

  /** Expressions compare by identity, but all references to one variable are the same thing. */
  static Object key(Expression expression) {
    return expression instanceof Reference reference ? reference.name() : expression;
  }

  @Override
  public String engine() {
    return "mcmc";
  }

  @Override
  public boolean normal(Expression expression) {
    return false;
  }

  @Override
  public Moments prior(Expression expression) {
    return priors.of(expression);
  }

  @Override
  public Moments posterior(Expression expression) {
    return Moments.of(sample(expression), expression.size());
  }

  @Override
  public double[] priorMean(Expression expression) {
    return prior(expression).mean();
  }

  @Override
  public double[] mean(Expression expression) {
    Statistics[] statistics = known.get(key(expression));
    return statistics != null
        ? Arrays.stream(statistics).mapToDouble(Statistics::mean).toArray()
        : Moments.mean(sample(expression), expression.size());
  }

  @Override
  public double[] covariance(Expression expression) {
    Statistics[] statistics = known.get(key(expression));
    return statistics != null && statistics.length == 1
        ? new double[] {statistics[0].sd() * statistics[0].sd()}
        : covariance(sample(expression), expression.size());
  }

  @Override
  public Estimate estimate(Derived subject) {
    Expression expression = subject.expression();
    return Estimate.sampled(
        subject, statistics(expression), prior(expression), Estimate.Origin.CHAINS);
  }

  Statistics[] statistics(Expression expression) {
    return known.computeIfAbsent(
        key(expression),
        key -> Convergence.ofElements(sample(expression), draws.chains(), draws.length()));
  }

  @Override
  public Draws draws() {
    return draws;
  }

  @Override
  public int[] drawShape() {
    return new int[] {draws.chains(), draws.length()};
  }
}
