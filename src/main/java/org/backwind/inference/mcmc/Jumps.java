package org.backwind.inference.mcmc;

import java.util.List;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;

/** Metropolis moves that go where trajectories rarely do. Each leaves the posterior unchanged. */
final class Jumps {
  private Jumps() {}

  /**
   * Carries each chain to the matching point of another mode: u′ = m′ + S′ S⁻¹ (u − m). The move
   * back exists only if that point is nearest to the new mode.
   */
  static void betweenModes(Chains chains, List<Mode> modes) {
    double[] logCorrection = new double[chains.count()];
    for (int chain = 0; chain < chains.count(); chain++) {
      int here = Mode.nearest(modes, chains.position[chain]);
      int there = (here + 1 + chains.random.source().nextInt(modes.size() - 1)) % modes.size();
      Mode from = modes.get(here);
      Mode to = modes.get(there);
      double[] whitened =
          Matrix.transformed(
              from.metric()::whiten, Vectors.difference(chains.position[chain], from.position()));
      Vectors.copy(to.position(), chains.proposal[chain]);
      Vectors.addScaled(
          1, Matrix.transformed(to.metric()::colour, whitened), chains.proposal[chain]);
      boolean reversible = Mode.nearest(modes, chains.proposal[chain]) == there;
      logCorrection[chain] =
          reversible
              ? to.metric().logVolume() - from.metric().logVolume()
              : Double.NEGATIVE_INFINITY;
    }
    chains.evaluator.evaluate(chains.proposal, chains.proposalDensity, chains.proposalGradient);
    for (int chain = 0; chain < chains.count(); chain++) {
      chains.test(chain, logCorrection[chain]);
    }
  }

  /** A long random step along each of some directions in turn. */
  static void along(Chains chains, List<double[]> directions) {
    for (double[] direction : directions) {
      chains.proposeFromHere();
      for (double[] proposal : chains.proposal) {
        Vectors.addScaled(2.4 * chains.random.normal(), direction, proposal);
      }
      chains.evaluator.evaluate(chains.proposal, chains.proposalDensity, null);
      for (int chain = 0; chain < chains.count(); chain++) {
        chains.test(chain, 0);
      }
    }
    if (!directions.isEmpty()) {
      chains.evaluator.evaluate(chains.position, null, chains.gradient);
    }
  }
}
