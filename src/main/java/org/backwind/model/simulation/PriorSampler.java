package org.backwind.model.simulation;

import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.model.Correlation;
import org.backwind.model.Model;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.gaussian.Kronecker;

/** Draws variables from their priors, parents first. Conditions play no part. */
public final class PriorSampler {
  private PriorSampler() {}

  /** The named variables and all that their priors use, parents first. */
  public static List<Variable> withAncestors(Model model, Set<String> names) {
    List<Variable> ordered = model.parentsFirst();
    Set<String> needed = new HashSet<>(names);
    for (int k = ordered.size() - 1; k >= 0; k--) {
      if (needed.contains(ordered.get(k).name())) {
        needed.addAll(ordered.get(k).prior().parents());
      }
    }
    return ordered.stream().filter(variable -> needed.contains(variable.name())).toList();
  }

  /** Draws of variables that come parents first. They are NaN where a prior is improper. */
  public static Points draw(List<Variable> variables, int count, long seed) {
    Points points = new Points(count, new LinkedHashMap<>());
    variables.forEach(v -> points.variables().put(v.name(), draw(v, points, seed)));
    return points;
  }

  /** One draw for each value of the parents, from a stream that is the variable's own. */
  static double[] draw(Variable variable, Points parents, long seed) {
    UniformRandomProvider random = RandomStreams.of(seed, "prior of " + variable.name());
    Prior prior = variable.prior();
    PriorValues values = new PriorValues(prior, parents);
    int size = variable.size();
    double[] draws = new double[Math.multiplyExact(parents.count(), size)];
    Correlation correlation = prior.correlation();
    boolean gaussian = prior.family() == Family.NORMAL || prior.family() == Family.LOGNORMAL;
    if (correlation == null && (!gaussian || prior.truncated())) {
      for (int point = 0; point < parents.count(); point++) {
        Parallel.checkCancelled();
        for (int element = 0; element < size; element++) {
          draws[point * size + element] = values.marginal(point, element).draw(random);
        }
      }
      return draws;
    }
    if (correlation != null && prior.truncated()) {
      boundedScores(correlation, values, size, random, draws);
    } else {
      ZigguratSampler.NormalizedGaussian normal = ZigguratSampler.NormalizedGaussian.of(random);
      Arrays.setAll(draws, k -> normal.sample());
      if (correlation != null) {
        correlate(correlation, values, size, draws);
      }
    }
    Arrays.setAll(draws, k -> values.fromScore(k / size, k % size, draws[k]));
    return draws;
  }

  /** Multiplies each point's independent scores by the root of the correlation at that point. */
  public static void correlate(
      Correlation correlation, PriorValues values, int size, double[] scores) {
    int count = scores.length / size;
    int batch = values.fixedLengths() ? count : 1;
    try (Matrix rows = Matrix.of(count, size, scores)) {
      for (int first = 0; first < count; first += batch) {
        double[] lengths = values.lengths(first);
        if (Arrays.stream(lengths).allMatch(length -> length > 0)) {
          try (Kronecker root = Kronecker.root(correlation, lengths)) {
            root.apply(rows.rows(first, first + batch));
          }
        } else {
          rows.rows(first, first + batch).scaleRows(nans(batch));
        }
      }
      rows.read(0, count, scores);
    }
  }

  private static double[] nans(int count) {
    return IntStream.range(0, count).mapToDouble(i -> Double.NaN).toArray();
  }

  /** A bounded correlated prior has no parents, so that one chain serves all the points. */
  private static void boundedScores(
      Correlation correlation,
      PriorValues values,
      int size,
      UniformRandomProvider random,
      double[] into) {
    if (size > BoundedNormal.MOST_ELEMENTS) {
      Arrays.fill(into, Double.NaN);
      return;
    }
    double[] lower = new double[size];
    double[] upper = new double[size];
    for (int i = 0; i < size; i++) {
      boolean fixed = values.parameter(1, 0, i) == 0;
      lower[i] = fixed ? Double.NEGATIVE_INFINITY : values.score(0, i, values.lower(0, i));
      upper[i] = fixed ? Double.POSITIVE_INFINITY : values.score(0, i, values.upper(0, i));
    }
    try (Kronecker root = Kronecker.root(correlation, values.lengths(0))) {
      BoundedNormal chain = new BoundedNormal(root, lower, upper, random);
      for (int at = 0; at < into.length; at += size) {
        System.arraycopy(chain.next(), 0, into, at, size);
      }
    }
  }
}
