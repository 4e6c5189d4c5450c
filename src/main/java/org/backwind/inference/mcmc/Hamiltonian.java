package org.backwind.inference.mcmc;

import org.backwind.linalg.Parallel;
import org.backwind.linalg.Vectors;

/**
 * One transition of Hamiltonian Monte Carlo for a group of chains, which share its length and step.
 */
final class Hamiltonian {
  /** The error in energy that marks a divergence, as in Stan. */
  private static final double DIVERGENCE = 1000;

  private final Chains chains;
  private final double[][] momentum;
  private final double[][] work;
  private final double[] kinetic;

  Hamiltonian(Chains chains) {
    this.chains = chains;
    momentum = new double[chains.count()][chains.position[0].length];
    work = new double[chains.count()][chains.position[0].length];
    kinetic = new double[chains.count()];
  }

  /** Leapfrog steps in the whitened space, with the density itself evaluated only at the end. */
  Tally transition(Metric metric, double step, int steps) {
    for (int chain = 0; chain < chains.count(); chain++) {
      chains.random.fillNormal(momentum[chain]);
      kinetic[chain] = Vectors.dot(momentum[chain], momentum[chain]) / 2;
    }
    chains.proposeFromHere();
    kick(metric, chains.gradient, step / 2);
    for (int left = steps - 1; left >= 0; left--) {
      Parallel.checkCancelled();
      chains.scratch.transform(metric::colour, momentum, work);
      for (int chain = 0; chain < chains.count(); chain++) {
        Vectors.addScaled(step, work[chain], chains.proposal[chain]);
      }
      chains.evaluator.evaluate(
          chains.proposal, left == 0 ? chains.proposalDensity : null, chains.proposalGradient);
      kick(metric, chains.proposalGradient, left == 0 ? step / 2 : step);
    }
    return decide();
  }

  private void kick(Metric metric, double[][] gradient, double step) {
    chains.scratch.transform(metric::pull, gradient, work);
    for (int chain = 0; chain < chains.count(); chain++) {
      Vectors.addScaled(step, work[chain], momentum[chain]);
    }
  }

  private Tally decide() {
    Tally tally = new Tally();
    boolean walls = chains.evaluator.density().space().walled();
    for (int chain = 0; chain < chains.count(); chain++) {
      double heating = Vectors.dot(momentum[chain], momentum[chain]) / 2 - kinetic[chain];
      double error = heating + chains.logDensity[chain] - chains.proposalDensity[chain];
      tally.transitions++;
      if (walls && Double.isInfinite(chains.proposalDensity[chain]) && heating < DIVERGENCE) {
        tally.walled++;
      } else if (error < DIVERGENCE) {
        tally.acceptance += Math.min(1, Math.exp(-error));
      } else {
        tally.divergent++;
      }
      tally.accepted += chains.test(chain, -heating) ? 1 : 0;
    }
    return tally;
  }
}
