package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.density.Signals;

/** All the chains on one density, in groups that each keep to one thread. */
final class Ensemble {
  static final int CHAINS = 16;
  static final int MOST_GROUPS = 2;

  /** A sensitivity of this many entries and columns is limited by how fast memory can be read. */
  private static final double LARGE = 1.5e6;

  private static final int WIDE = 256;

  /**
   * How far single precision may move a whitened gradient. Past it, the steps would have to shrink.
   */
  private static final double GRADIENT_ERROR = 1e-2;

  private final List<Chains> groups = new ArrayList<>();

  Ensemble(JointDensity density, List<double[]> positions, Randomness random) {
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
    boolean large =
        likelihood != null
            && likelihood.size() >= WIDE
            && (double) likelihood.rows() * likelihood.size() >= LARGE;
    return large ? CHAINS : CHAINS / MOST_GROUPS;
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

  /** How many points the chains have evaluated. */
  long evaluations() {
    return groups.stream().mapToLong(chains -> chains.evaluator.evaluations()).sum();
  }

  /**
   * Takes gradients from a single-precision copy, if it is accurate enough where the chains are.
   */
  void approximateWith(Signals copy, Metric metric) {
    double squaredError = 0;
    for (Chains chains : groups) {
      chains.evaluator.approximateWith(copy);
      chains.evaluator.evaluate(chains.current.position, null, chains.proposed.gradient);
      for (int chain = 0; chain < chains.count(); chain++) {
        double[] error =
            Matrix.transformed(
                metric::pull,
                Vectors.difference(
                    chains.proposed.gradient[chain], chains.current.gradient[chain]));
        squaredError += Vectors.dot(error, error) / CHAINS;
      }
    }
    for (Chains chains : groups) {
      chains.evaluator.approximateWith(Math.sqrt(squaredError) < GRADIENT_ERROR ? copy : null);
      chains.evaluate(chains.current);
    }
  }
}
