package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;
import org.backwind.model.Layout;
import org.backwind.model.density.DensityEvaluator;
import org.backwind.model.density.Force;
import org.backwind.model.density.JointDensity;
import org.jspecify.annotations.Nullable;

/** Some chains that step together, so that their gradients are one matrix product. */
final class Chains {
  /** A point for each chain, with the density there. */
  static final class State {
    final double[][] position;
    final double[][] gradient;
    final double[] logDensity;

    /** The model's variables, end to end. */
    final double[][] values;

    State(int chains, JointDensity density) {
      position = new double[chains][density.dimension()];
      gradient = new double[chains][density.dimension()];
      values = new double[chains][Layout.of(density.space().model().variables()).size()];
      logDensity = new double[chains];
    }
  }

  /** How far a {@link #level} moves before each test, modulo 1: the mean, and the range. */
  private static final double SHIFT = 0.7;

  private static final double SHIFT_RANGE = 0.1;

  final DensityEvaluator evaluator;
  final Randomness random;
  final Matrix scratch;
  final State current;
  final State proposed;

  /**
   * The uniform variate of each chain's tests, which is part of its state (Neal 2020,
   * "Non-reversibly updating a uniform [0,1] value for Metropolis accept/reject decisions"). A high
   * one, which rejects, is followed by a lower, so that a chain seldom stands still twice in a row.
   */
  private final double[] level;

  /** What stands in for the gradient, if anything does. */
  private Force.@Nullable Lanes force;

  private long gradients;

  Chains(JointDensity density, List<double[]> starts, Randomness random) {
    this.random = random;
    level = random.source().doubles(starts.size()).toArray();
    evaluator = new DensityEvaluator(density, starts.size());
    scratch = Matrix.zeros(starts.size(), density.dimension());
    current = new State(starts.size(), density);
    proposed = new State(starts.size(), density);
    for (int chain = 0; chain < starts.size(); chain++) {
      Vectors.copy(starts.get(chain), current.position[chain]);
    }
    evaluate(current);
  }

  int count() {
    return evaluator.lanes();
  }

  long gradients() {
    return gradients;
  }

  void pushWith(@Nullable Force rough) {
    force = rough == null ? null : rough.new Lanes(count());
    differentiate(current);
  }

  /** Until the next {@link #pushWith}, the chains must not move. */
  void dropForce() {
    force = null;
  }

  void evaluate(State state) {
    if (force == null) {
      gradients += count();
      evaluator.evaluate(state.position, state.logDensity, state.gradient);
      evaluator.readValues(state.values);
    } else {
      weigh(state);
      differentiate(state);
    }
  }

  /** Sets the gradient alone. */
  void differentiate(State state) {
    gradients += count();
    if (force == null) {
      evaluator.evaluate(state.position, null, state.gradient);
    } else {
      force.at(state.position, state.gradient);
    }
  }

  private void weigh(State state) {
    evaluator.evaluate(state.position, state.logDensity, null);
    evaluator.readValues(state.values);
  }

  /** A draw of the model's variables from each chain, with a fresh discrete state. */
  double[][] draw() {
    if (!evaluator.density().space().discrete().isEmpty()) {
      evaluator.forward(current.position, evaluator.states(current.position, random.source()));
      evaluator.readValues(current.values);
    }
    return Arrays.stream(current.values).map(double[]::clone).toArray(double[][]::new);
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
    weigh(proposed);
    return (int) IntStream.range(0, count()).filter(chain -> test(chain, 0)).count();
  }

  /**
   * The Metropolis–Hastings test of one chain's evaluated proposal.
   *
   * @param logCorrection all of the log acceptance ratio but for the change in density
   */
  boolean test(int chain, double logCorrection) {
    double logRatio = proposed.logDensity[chain] - current.logDensity[chain] + logCorrection;
    level[chain] = (level[chain] + SHIFT + SHIFT_RANGE * (random.uniform() - 0.5)) % 1;
    boolean accepted = Math.log(level[chain]) < logRatio;
    if (accepted) {
      // The slice's height, level × density, stays as it is.
      level[chain] *= Math.exp(-logRatio);
      Vectors.copy(proposed.position[chain], current.position[chain]);
      Vectors.copy(proposed.gradient[chain], current.gradient[chain]);
      Vectors.copy(proposed.values[chain], current.values[chain]);
      current.logDensity[chain] = proposed.logDensity[chain];
    }
    return accepted;
  }
}
