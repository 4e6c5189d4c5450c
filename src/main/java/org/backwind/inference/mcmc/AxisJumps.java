package org.backwind.inference.mcmc;

import java.util.List;

/** Metropolis moves along single coordinates, which go where trajectories rarely do. */
final class AxisJumps {
  /** A coordinate to jump along, and its posterior sd. */
  record Axis(int coordinate, double sd) {}

  private AxisJumps() {}

  /**
   * Steps along axes picked at random. The step's scale is log-uniform, from a fraction of the sd
   * up to several sds or the prior's own, so that it suits a spike as well as a long tail.
   */
  static void along(Chains chains, List<Axis> axes, int moves) {
    Randomness random = chains.random;
    for (int move = 0; move < moves; move++) {
      chains.metropolis(
          proposal -> {
            Axis axis = axes.get(random.source().nextInt(axes.size()));
            double least = 0.3 * axis.sd;
            double most = Math.max(4 * axis.sd, random.uniform() < 0.3 ? 2 : 0);
            proposal[axis.coordinate] +=
                least * Math.pow(most / least, random.uniform()) * random.normal();
          });
    }
    if (moves > 0) {
      chains.differentiate(chains.current);
    }
  }
}
