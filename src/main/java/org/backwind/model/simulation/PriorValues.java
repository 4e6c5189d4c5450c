package org.backwind.model.simulation;

import java.util.Arrays;
import java.util.List;
import org.backwind.model.Correlation;
import org.backwind.model.Prior;
import org.backwind.model.distribution.Family;
import org.backwind.model.distribution.Marginal;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.simulation.Points.Values;
import org.jspecify.annotations.Nullable;

/** A prior's parameters and bounds at several values of its parents. It belongs to one thread. */
public final class PriorValues {
  private final Family family;
  private final List<Values> parameters;
  private final List<Values> lengths;
  private final Values lower;
  private final Values upper;

  /** Neighbouring elements mostly share a distribution, which is costly to make. */
  private double[] lastKey = {};

  private @Nullable Marginal last;

  public PriorValues(Prior prior, Points parents) {
    family = prior.family();
    parameters = prior.parameters().stream().map(parents::values).toList();
    Correlation correlation = prior.correlation();
    lengths =
        correlation == null
            ? List.of()
            : correlation.lengths().stream().map(parents::values).toList();
    lower = bound(parents, prior.lower(), Double.NEGATIVE_INFINITY);
    upper = bound(parents, prior.upper(), Double.POSITIVE_INFINITY);
  }

  private static Values bound(Points parents, @Nullable Expression bound, double otherwise) {
    return parents.values(bound == null ? Expressions.constant(otherwise) : bound);
  }

  public double parameter(int position, int point, int element) {
    return parameters.get(position).at(point, element);
  }

  public double[] parameters(int point, int element) {
    boolean whole = family == Family.CATEGORICAL;
    double[] values = new double[whole ? parameters.get(0).size() : parameters.size()];
    Arrays.setAll(values, k -> whole ? parameter(0, point, k) : parameter(k, point, element));
    return values;
  }

  public double lower(int point, int element) {
    return lower.at(point, element);
  }

  public double upper(int point, int element) {
    return upper.at(point, element);
  }

  /** The lengths of the correlation's kernels. */
  public double[] lengths(int point) {
    return lengths.stream().mapToDouble(length -> length.at(point, 0)).toArray();
  }

  public boolean fixedLengths() {
    return lengths.stream().allMatch(Values::shared);
  }

  /** One element's distribution, were it independent of the others. */
  public Marginal marginal(int point, int element) {
    double[] key = key(point, element);
    if (last == null || !Arrays.equals(key, lastKey)) {
      last =
          Marginal.of(
              family, parameters(point, element), lower(point, element), upper(point, element));
      lastKey = key;
    }
    return last;
  }

  /** Whether an element has the same distribution as the one before it. */
  public boolean sameAsBefore(int point, int element) {
    return Arrays.equals(key(point, element), key(point, element - 1));
  }

  private double[] key(int point, int element) {
    double[] values = parameters(point, element);
    double[] key = Arrays.copyOf(values, values.length + 2);
    key[values.length] = lower(point, element);
    key[values.length + 1] = upper(point, element);
    return key;
  }

  /** For a normal or a lognormal: the value whose standard score is z. */
  public double fromScore(int point, int element, double z) {
    double sd = parameter(1, point, element);
    double normal = sd >= 0 ? parameter(0, point, element) + sd * z : Double.NaN;
    return family == Family.LOGNORMAL ? Math.exp(normal) : normal;
  }

  /** The inverse of {@link #fromScore}. */
  public double score(int point, int element, double x) {
    double normal = family == Family.LOGNORMAL ? Math.log(Math.max(x, 0)) : x;
    return (normal - parameter(0, point, element)) / parameter(1, point, element);
  }
}
