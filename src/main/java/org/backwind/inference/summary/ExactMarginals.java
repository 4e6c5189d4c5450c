package org.backwind.inference.summary;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.backwind.inference.Draws;
import org.backwind.inference.analytic.GaussianPosterior;
import org.backwind.inference.diagnostics.Convergence;
import org.backwind.model.Derived;
import org.backwind.model.Layout;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.gaussian.Affine;
import org.backwind.model.simulation.Points;
import org.backwind.model.simulation.RandomStreams;
import org.jspecify.annotations.Nullable;

/** Marginals of a Gaussian posterior: in closed form if affine, and else from exact draws. */
final class ExactMarginals extends Marginals {
  private static final int CHAINS = 4;
  private static final int USUAL_VALUES = 1 << 22;
  private static final int MOST_VALUES = 1 << 25;
  private static final int LEAST_DRAWS = 1000;
  private static final int MOST_JOINT_DRAWS = 4000;
  private static final int MOST_DRAWS = 40_000;

  /** Up to this many affine parts of a nonlinear expression are drawn in place of all variables. */
  private static final int MOST_PARTS = 500;

  private final GaussianPosterior gaussian;
  private final Layout layout;
  private final PriorMoments priors;
  private @Nullable Draws draws;

  ExactMarginals(GaussianPosterior gaussian, long seed) {
    super(gaussian.model(), seed);
    this.gaussian = gaussian;
    layout = Layout.of(model().variables());
    priors = new PriorMoments(model(), seed);
  }

  GaussianPosterior gaussian() {
    return gaussian;
  }

  @Override
  public String engine() {
    return "analytic";
  }

  @Override
  public boolean normal(Expression expression) {
    return Affine.of(expression, layout) != null;
  }

  @Override
  public Moments prior(Expression expression) {
    var exact = gaussian.prior(expression);
    if (exact != null) {
      return new Moments(exact.mean(), exact.sd());
    }
    double[] sample = throughParts(expression, gaussian::prior);
    return sample == null ? priors.of(expression) : PriorMoments.ofDraws(sample, expression.size());
  }

  @Override
  public Moments posterior(Expression expression) {
    var exact = gaussian.posterior(expression);
    return exact == null
        ? Moments.of(sample(expression), expression.size())
        : new Moments(exact.mean(), exact.sd());
  }

  @Override
  public double[] priorMean(Expression expression) {
    var exact = gaussian.prior(expression);
    return exact == null ? prior(expression).mean() : exact.mean();
  }

  @Override
  public double[] mean(Expression expression) {
    var exact = gaussian.posterior(expression);
    return exact == null ? posterior(expression).mean() : exact.mean();
  }

  @Override
  public double[] covariance(Expression expression) {
    var exact = gaussian.posterior(expression);
    return exact == null
        ? covariance(sample(expression), expression.size())
        : exact.covariance().toArray();
  }

  @Override
  public Estimate estimate(Derived subject) {
    Expression expression = subject.expression();
    if (normal(expression)) {
      return Estimate.exact(subject, posterior(expression), prior(expression));
    }
    double[] sample = sample(expression);
    return Estimate.sampled(
        subject,
        Convergence.ofElements(sample, 1, sample.length / expression.size()),
        prior(expression),
        Estimate.Origin.INDEPENDENT);
  }

  /** All at once, since each solve reads the whole factor however few its right-hand sides. */
  @Override
  public Map<String, Estimate> totals(List<Derived> totals) {
    List<Expression> expressions = totals.stream().map(Derived::expression).toList();
    int size = expressions.stream().mapToInt(Expression::size).sum();
    if (totals.isEmpty() || size > MOST_COVARYING || !expressions.stream().allMatch(this::normal)) {
      return super.totals(totals);
    }
    Expression all = Expressions.concatenate(expressions);
    var exact = Objects.requireNonNull(gaussian.posterior(all));
    Moments posterior = new Moments(exact.mean(), exact.sd());
    Moments prior = prior(all);
    Map<String, Estimate> estimates = new LinkedHashMap<>();
    int from = 0;
    for (Derived total : totals) {
      int to = from + total.expression().size();
      double[] covariance = exact.covariance().block(from, to, from, to).toArray();
      estimates.put(
          total.name(),
          Estimate.exact(total, posterior.slice(from, to), prior.slice(from, to))
              .with(covariance, null, null));
      from = to;
    }
    return estimates;
  }

  @Override
  public Draws draws() {
    if (draws == null) {
      int length = drawShape()[1];
      long seed = RandomStreams.seed(seed(), "exact draws");
      draws = new Draws(CHAINS, length, gaussian.draw(CHAINS * length, seed).values());
    }
    return draws;
  }

  @Override
  public int[] drawShape() {
    return new int[] {CHAINS, count(layout.size(), MOST_JOINT_DRAWS) / CHAINS};
  }

  private static int count(int width, int most) {
    int usual = Math.max(LEAST_DRAWS, Math.min(most, USUAL_VALUES / width));
    return Math.min(usual, Math.max(LEAST_DRAWS / 10, MOST_VALUES / width));
  }

  @Override
  public double[] sample(Expression expression) {
    double[] sample = throughParts(expression, gaussian::posterior);
    return sample == null ? super.sample(expression) : sample;
  }

  /**
   * {@code UK > 1.2} needs draws of one number and not of every flux, so it can have many more.
   *
   * @return null if there are too many parts
   */
  private double @Nullable [] throughParts(
      Expression expression,
      Function<Expression, org.backwind.inference.analytic.@Nullable Moments> distribution) {
    List<Expression> parts = Parts.largest(expression, this::normal);
    int size = parts.stream().mapToInt(Expression::size).sum();
    if (size == 0 || size > MOST_PARTS) {
      return null;
    }
    Expression drawn = Expressions.reference("parts", size);
    Map<Expression, Expression> replacements = new HashMap<>();
    int from = 0;
    for (Expression part : parts) {
      replacements.put(
          part, Expressions.gather(drawn, IntStream.range(from, from + part.size()).toArray()));
      from += part.size();
    }
    var joint = Objects.requireNonNull(distribution.apply(Expressions.concatenate(parts)));
    int count = count(Math.max(size, expression.size()), MOST_DRAWS);
    double[] values =
        NormalVector.draw(
            joint.mean(), joint.covariance().toArray(), count, RandomStreams.of(seed(), "parts"));
    return new Points(count, Map.of("parts", values))
        .evaluate(Parts.replace(expression, replacements));
  }
}
