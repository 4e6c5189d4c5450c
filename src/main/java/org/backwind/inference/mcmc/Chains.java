package org.backwind.inference.mcmc;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;
import org.backwind.model.density.DensityEvaluator;
import org.backwind.model.density.JointDensity;

/** Some chains that step together on one thread, so that their gradients are one matrix product. */
final class Chains {
  /** A point for each chain, with the density there. */
  static final class State {
    final double[][] position;
    final double[][] gradient;
    final double[] logDensity;

    State(int chains, int dimension) {
      position = new double[chains][dimension];
      gradient = new double[chains][dimension];
      logDensity = new double[chains];
    }
  }

  final DensityEvaluator evaluator;
  final Randomness random;
  final Matrix scratch;
  final State current;
  final State proposed;

  Chains(JointDensity density, List<double[]> starts, Randomness random) {
    this.random = random;
    evaluator = new DensityEvaluator(density, starts.size());
    scratch = Matrix.zeros(starts.size(), density.dimension());
    current = new State(starts.size(), density.dimension());
    proposed = new State(starts.size(), density.dimension());
    for (int chain = 0; chain < starts.size(); chain++) {
      Vectors.copy(starts.get(chain), current.position[chain]);
    }
    evaluate(current);
  }

  int count() {
    return evaluator.lanes();
  }

  void evaluate(State state) {
    evaluator.evaluate(state.position, state.logDensity, state.gradient);
  }

  /**
   * One Metropolis step of every chain, which leaves their gradients out of date.
   *
   * @param move changes a copy of a chain's position, symmetrically
   * @return how many chains moved
   */
  int metropolis(Consumer<double[]> move) {
    for (int chain = 0; chain < count(); chain++) {
      Vectors.copy(current.position[chain], proposed.position[chain]);
      move.accept(proposed.position[chain]);
    }
    evaluator.evaluate(proposed.position, proposed.logDensity, null);
    return (int) IntStream.range(0, count()).filter(chain -> test(chain, 0)).count();
  }

  /**
   * The Metropolis–Hastings test of one chain's evaluated proposal.
   *
   * @param logCorrection all of the log acceptance ratio but for the change in density
   */
  boolean test(int chain, double logCorrection) {
    boolean accepted =
        Math.log(random.uniform())
            < proposed.logDensity[chain] - current.logDensity[chain] + logCorrection;
    if (accepted) {
      Vectors.copy(proposed.position[chain], current.position[chain]);
      Vectors.copy(proposed.gradient[chain], current.gradient[chain]);
      current.logDensity[chain] = proposed.logDensity[chain];
    }
    return accepted;
  }
}
