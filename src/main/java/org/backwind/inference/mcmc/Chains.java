package org.backwind.inference.mcmc;

import java.util.List;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;
import org.backwind.model.density.DensityEvaluator;
import org.backwind.model.density.JointDensity;

/** Some chains that step together on one thread, so that their gradients are one matrix product. */
final class Chains {
  final DensityEvaluator evaluator;
  final Randomness random;
  final Matrix scratch;
  final double[][] position;
  final double[][] gradient;
  final double[] logDensity;

  /** Where a transition puts its proposal. */
  final double[][] proposal;

  final double[][] proposalGradient;
  final double[] proposalDensity;

  Chains(JointDensity density, List<double[]> starts, Randomness random) {
    int count = starts.size();
    int n = density.dimension();
    this.random = random;
    evaluator = new DensityEvaluator(density, count);
    scratch = Matrix.zeros(count, n);
    position = starts.stream().map(double[]::clone).toArray(double[][]::new);
    gradient = new double[count][n];
    logDensity = new double[count];
    proposal = new double[count][n];
    proposalGradient = new double[count][n];
    proposalDensity = new double[count];
    refresh();
  }

  int count() {
    return position.length;
  }

  void refresh() {
    evaluator.evaluate(position, logDensity, gradient);
  }

  void proposeFromHere() {
    for (int chain = 0; chain < count(); chain++) {
      Vectors.copy(position[chain], proposal[chain]);
    }
  }

  /**
   * The Metropolis–Hastings test of one chain's evaluated proposal.
   *
   * @param logCorrection all of the log acceptance ratio but for the change in density
   */
  boolean test(int chain, double logCorrection) {
    boolean accepted =
        Math.log(random.uniform()) < proposalDensity[chain] - logDensity[chain] + logCorrection;
    if (accepted) {
      Vectors.copy(proposal[chain], position[chain]);
      Vectors.copy(proposalGradient[chain], gradient[chain]);
      logDensity[chain] = proposalDensity[chain];
    }
    return accepted;
  }
}
