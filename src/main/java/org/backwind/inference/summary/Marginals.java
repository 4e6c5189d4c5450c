package org.backwind.inference.summary;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.backwind.inference.Draws;
import org.backwind.inference.ExpressionDraws;
import org.backwind.inference.Posterior;
import org.backwind.inference.analytic.GaussianPosterior;
import org.backwind.inference.mcmc.SampledPosterior;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.model.Derived;
import org.backwind.model.Model;
import org.backwind.model.Variable;
import org.backwind.model.expression.Expression;
import org.backwind.model.simulation.Points;

/**
 * The prior and posterior of any function of a model's variables, whichever engine solved it. What
 * does not exist is NaN. An instance belongs to one thread.
 */
public abstract sealed class Marginals permits ExactMarginals, SampledMarginals {
  /** The most elements of a total whose covariance stands in a result. */
  public static final int MOST_COVARYING = 1000;

  private final Model model;
  private final long seed;

  Marginals(Model model, long seed) {
    this.model = model;
    this.seed = seed;
  }

  /**
   * For either engine. Nothing is computed yet.
   *
   * @param seed for whatever has no closed form
   */
  public static Marginals of(Posterior posterior, long seed) {
    return posterior instanceof GaussianPosterior exact
        ? new ExactMarginals(exact, seed)
        : new SampledMarginals((SampledPosterior) posterior, seed);
  }

  public final Model model() {
    return model;
  }

  public final long seed() {
    return seed;
  }

  /** The engine's name in a result. */
  public abstract String engine();

  /** Whether the posterior of an expression is exactly normal. */
  public abstract boolean normal(Expression expression);

  public abstract Moments prior(Expression expression);

  public abstract Moments posterior(Expression expression);

  /** May cost much less than {@link #prior}. */
  public abstract double[] priorMean(Expression expression);

  /** May cost much less than {@link #posterior}. */
  public abstract double[] mean(Expression expression);

  /** Of the posterior, row after row. */
  public abstract double[] covariance(Expression expression);

  public abstract Estimate estimate(Derived subject);

  /** Joint draws of all variables, which the seed fixes. */
  public abstract Draws draws();

  /** The chains and the length of {@link #draws}, without drawing. */
  public abstract int[] drawShape();

  /** Draws of one expression, as draw × element, which need not line up with {@link #draws}. */
  public double[] sample(Expression expression) {
    return ExpressionDraws.of(expression, draws());
  }

  /** Roughly the bytes that draws of so many elements take. */
  public final long sampleBytes(long width) {
    int[] shape = drawShape();
    return Double.BYTES * width * shape[0] * shape[1];
  }

  /** About so many of the draws, evenly spaced along each chain, or all if there are no more. */
  public final Points thinned(int wanted) {
    Draws all = draws();
    int length = (wanted + all.chains() - 1) / all.chains();
    if (length >= all.length()) {
      return new Points(all.count(), all.values());
    }
    int count = all.chains() * length;
    Map<String, double[]> kept = new LinkedHashMap<>();
    for (Variable variable : model.variables()) {
      int size = variable.size();
      double[] values = new double[count * size];
      for (int k = 0; k < count; k++) {
        int draw = (int) ((long) k * all.length() / length);
        System.arraycopy(all.of(variable.name()), draw * size, values, k * size, size);
      }
      kept.put(variable.name(), values);
    }
    return new Points(count, kept);
  }

  /** Estimates by name, in order. */
  public final Map<String, Estimate> estimates(List<Derived> subjects) {
    Map<String, Estimate> estimates = new LinkedHashMap<>();
    subjects.forEach(subject -> estimates.put(subject.name(), estimate(subject)));
    return estimates;
  }

  /** Estimates with their covariances. */
  public Map<String, Estimate> totals(List<Derived> totals) {
    Map<String, Estimate> estimates = new LinkedHashMap<>();
    for (Derived total : totals) {
      boolean small = total.expression().size() <= MOST_COVARYING;
      estimates.put(
          total.name(),
          estimate(total).with(small ? covariance(total.expression()) : null, null, null));
    }
    return estimates;
  }

  public static Derived subject(Variable variable) {
    return new Derived(variable.name(), variable.reference(), variable.labels(), variable.units());
  }

  /** The covariance, row after row, of draws that are laid out as draw × element. */
  public static double[] covariance(double[] draws, int size) {
    int count = draws.length / size;
    try (Matrix centred = centred(draws, size);
        Matrix covariance = Matrix.zeros(size, size)) {
      Tiled.syrk(1.0 / (count - 1), centred.t(), 0, covariance);
      covariance.mirrorLower();
      return covariance.toArray();
    }
  }

  /** Draws less their mean, one in each row. */
  static Matrix centred(double[] draws, int size) {
    double[] mean = Moments.mean(draws, size);
    Matrix centred = Matrix.zeros(draws.length / size, size);
    double[] row = new double[size];
    for (int draw = 0; draw < centred.rows(); draw++) {
      for (int i = 0; i < size; i++) {
        row[i] = draws[draw * size + i] - mean[i];
      }
      centred.putRow(draw, row);
    }
    return centred;
  }
}
