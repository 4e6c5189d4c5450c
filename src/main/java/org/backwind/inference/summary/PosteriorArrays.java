package org.backwind.inference.summary;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.inference.ExpressionDraws;
import org.backwind.inference.Posterior;
import org.backwind.model.Derived;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.Observations;
import org.backwind.model.Variable;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * The arrays that can be asked of a posterior, by name. Nothing is computed until a value is asked
 * for. An instance belongs to one thread.
 */
public final class PosteriorArrays {
  /** One array. What does not exist is NaN in it. */
  public static final class Entry {
    private final int[] shape;
    private final boolean costly;
    private final long scratchBytes;
    private final Supplier<DataArray> maker;

    Entry(int[] shape, boolean costly, long scratchBytes, Supplier<DataArray> maker) {
      this.shape = shape;
      this.costly = costly;
      this.scratchBytes = scratchBytes;
      this.maker = maker;
    }

    public int[] shape() {
      return shape.clone();
    }

    public long size() {
      return Arrays.stream(shape).asLongStream().reduce(1, Math::multiplyExact);
    }

    /** Whether it takes long enough to be queued. */
    public boolean costly() {
      return costly;
    }

    /** Roughly, at the peak: the array on and off the heap, and what it is made from. */
    public long memoryBytes() {
      return 2 * Double.BYTES * size() + scratchBytes;
    }

    /**
     * Computes the array.
     *
     * @throws ModelException for the log of something that is not positive
     */
    public DataArray value() {
      return maker.get();
    }
  }

  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private final Marginals marginals;
  private final Costs costs;

  public PosteriorArrays(Posterior posterior, long seed) {
    marginals = Marginals.of(posterior, seed);
    costs = new Costs(posterior);
    Model model = posterior.model();
    Expression all =
        Expressions.concatenate(
            model.variables().stream().<Expression>map(Variable::reference).toList());
    int n = all.size();
    add("covariance", costs.covariance(n), n, () -> marginals.covariance(all), n, n);
    add(
        "averagingKernel",
        2 * costs.covariance(n) + costs.influence(),
        4 * n,
        () -> Diagnostics.influence(marginals).averagingKernel(),
        n,
        n);
    Stream.of(
            model.variables().stream().map(Marginals::subject).toList(),
            model.totals(),
            model.quantities())
        .flatMap(List::stream)
        .forEach(this::addSubject);
    Observations observations = model.observations();
    if (observations != null) {
      new FitArrays(marginals, costs, observations).addTo(entries);
    }
  }

  public List<String> names() {
    return List.copyOf(entries.keySet());
  }

  public @Nullable Entry find(String name) {
    return entries.get(name);
  }

  private void addSubject(Derived subject) {
    String name = subject.name();
    Expression e = subject.expression();
    int k = e.size();
    int[] chains = marginals.drawShape();
    double logs = costs.draws();
    add("mean." + name, costs.exact() ? 0 : costs.moments(k), k, () -> marginals.mean(e), k);
    add("sd." + name, costs.moments(k), k, () -> marginals.posterior(e).sd(), k);
    add("covariance." + name, costs.covariance(k), k, () -> marginals.covariance(e), k, k);
    add("draws." + name, costs.draws(), k, () -> draws(subject), chains[0], chains[1], k);
    add("logMean." + name, logs, k, () -> Moments.mean(logs(subject), k), k);
    add("logSd." + name, logs, k, () -> Moments.of(logs(subject), k).sd(), k);
    add(
        "logCorrelation." + name,
        logs + costs.covariance(k),
        k,
        () -> NormalVector.correlation(Marginals.covariance(logs(subject), k), k),
        k,
        k);
  }

  /**
   * @param width the elements whose draws it may hold
   */
  private void add(
      String name, double operations, int width, Supplier<double[]> values, int... shape) {
    entries.put(
        name,
        new Entry(
            shape,
            costs.costly(operations),
            costs.drawBytes(width),
            () -> new NumberArray(values.get(), shape)));
  }

  private double[] draws(Derived subject) {
    return ExpressionDraws.of(subject.expression(), marginals.draws());
  }

  private double[] logs(Derived subject) {
    double[] logs = Arrays.stream(draws(subject)).map(Math::log).toArray();
    for (int k = 0; k < logs.length; k++) {
      if (!Double.isFinite(logs[k])) {
        List<String> labels = subject.labels();
        throw new ModelException(
            "",
            "%s[%s] is not positive in every draw, so it has no log; use mean.%1$s and covariance.%1$s"
                .formatted(subject.name(), labels.get(k % labels.size())));
      }
    }
    return logs;
  }
}
