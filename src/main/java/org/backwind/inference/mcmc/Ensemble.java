package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Vectors;
import org.backwind.model.density.Force;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.jspecify.annotations.Nullable;

/** All the chains on one density, in groups that step together. */
final class Ensemble {
  static final int CHAINS = 16;
  static final int MOST_GROUPS = 2;

  /** A sensitivity of this many entries outgrows the cache, and memory then limits its speed. */
  private static final double LARGE = 4e6;

  /** The sum of the squares of the whitened sensitivities that a force may leave out. */
  private static final double NEGLIGIBLE = 0.002;

  /**
   * How far a force may be from the whitened gradient. It adds about as much to the energy error.
   */
  private static final double GRADIENT_ERROR = 0.25;

  private final JointDensity density;
  private final List<Chains> groups = new ArrayList<>();
  private @Nullable Force force;
  private boolean forceWhole;

  Ensemble(JointDensity density, List<double[]> positions, Randomness random) {
    this.density = density;
    int size = groupSize(density);
    for (int first = 0; first < CHAINS; first += size) {
      groups.add(new Chains(density, positions.subList(first, first + size), random.branch()));
    }
  }

  /**
   * A large sensitivity is best read once for all chains, with the threads sharing each product.
   * The size depends on the model alone, so that a seed gives one answer on any number of threads.
   */
  static int groupSize(JointDensity density) {
    Likelihood likelihood = density.likelihood();
    return likelihood != null && likelihood.entries() >= LARGE ? CHAINS : CHAINS / MOST_GROUPS;
  }

  int groups() {
    return groups.size();
  }

  Chains group(int group) {
    return groups.get(group);
  }

  List<double[]> positions() {
    return groups.stream().flatMap(chains -> Arrays.stream(chains.current.position)).toList();
  }

  /** At how many points the chains have taken a gradient. */
  long gradients() {
    return groups.stream().mapToLong(Chains::gradients).sum();
  }

  /**
   * Lets a cheaper force stand in for the gradient, if one is accurate enough where the chains are.
   *
   * @param whole whether it must keep every entry of the sensitivity
   */
  void approximate(Metric metric, boolean whole) {
    if (!Force.suits(density) || (force != null && (forceWhole || !whole) && accurate(metric))) {
      return;
    }
    double[] sd = Arrays.stream(metric.variances()).map(Math::sqrt).toArray();
    for (boolean rough : List.of(true, false)) {
      forceWhole = whole || !rough;
      // Two forces at once would need more heap than the job was given.
      force = null;
      groups.forEach(Chains::dropForce);
      pushWith(new Force(density, positions(), sd, forceWhole ? 0 : NEGLIGIBLE, rough));
      if (accurate(metric)) {
        return;
      }
    }
    pushWith(null);
  }

  private void pushWith(@Nullable Force other) {
    Parallel.forEach(groups(), group -> group(group).pushWith(other));
    force = other;
  }

  private boolean accurate(Metric metric) {
    double[] squaredError = new double[groups()];
    Parallel.forEach(
        groups(),
        group -> {
          Chains chains = group(group);
          double[][] error = chains.proposed.gradient;
          chains.evaluator.evaluate(chains.current.position, null, error);
          for (int chain = 0; chain < chains.count(); chain++) {
            Vectors.addScaled(-1, chains.current.gradient[chain], error[chain]);
          }
          chains.scratch.transform(metric::pull, error, error);
          squaredError[group] = Arrays.stream(error).mapToDouble(e -> Vectors.dot(e, e)).sum();
        });

    return Math.sqrt(Arrays.stream(squaredError).sum() / CHAINS) < GRADIENT_ERROR;
  }
}
