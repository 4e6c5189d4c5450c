package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.backwind.linalg.Vectors;

/** Metropolis moves that go where trajectories rarely do. Each leaves the posterior unchanged. */
final class Jumps {
  /** A coordinate to jump along, and its posterior sd. */
  record Axis(int coordinate, double sd) {}

  private Jumps() {}

  /**
   * Carries each chain to the matching point of another mode: u′ = m′ ± S′ S⁻¹ (u − m). The sign is
   * for modes that mirror each other, as those against opposite walls do. The move back exists only
   * if that point is nearest to the new mode.
   *
   * @return how many chains moved
   */
  static long betweenModes(Chains chains, List<Mode> modes) {
    UniformRandomProvider random = chains.random.source();
    Mode.Placed from = Mode.nearest(modes, chains.current.position);
    int[] here = from.mode();
    int[] there =
        Arrays.stream(here)
            .map(k -> (k + 1 + random.nextInt(modes.size() - 1)) % modes.size())
            .toArray();
    for (double[] whitened : from.whitened()) {
      Vectors.scale(random.nextBoolean() ? 1 : -1, whitened);
    }
    double[][] proposals = Mode.points(modes, new Mode.Placed(there, from.whitened()));
    System.arraycopy(proposals, 0, chains.proposed.position, 0, chains.count());
    int[] landed = Mode.nearest(modes, proposals).mode();
    double[] logVolume = modes.stream().mapToDouble(mode -> mode.metric().logVolume()).toArray();
    chains.evaluate(chains.proposed);
    return IntStream.range(0, chains.count())
        .filter(c -> landed[c] == there[c])
        .filter(c -> chains.test(c, logVolume[there[c]] - logVolume[here[c]]))
        .count();
  }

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
