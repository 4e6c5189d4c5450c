package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.backwind.linalg.Vectors;

/**
 * A Metropolis move to the matching point of another mode: u′ = m′ ± S′ S⁻¹ (u − m). The minus is
 * for modes that mirror each other, as those against opposite walls do. The groups of chains share
 * it.
 */
final class ModeJumps {
  /** The rate of acceptance from which a jump is worth trying after every trajectory. */
  private static final double WORTHWHILE = 0.05;

  /** How often one is still tried if none was accepted. */
  private static final double LEAST_CHANCE = 0.02;

  /** The jumps with one sign, and how they have fared. */
  private static final class Kind {
    final int sign;
    final LongAdder tried = new LongAdder();
    final LongAdder accepted = new LongAdder();
    double chance = 1;

    Kind(int sign) {
      this.sign = sign;
    }
  }

  private final Kind plain = new Kind(1);
  private final Kind mirrored = new Kind(-1);

  /**
   * Sets how often each sign is tried. The cost grows with the chance and the time that chains stay
   * in one mode falls with it, so the best chance goes as a root.
   */
  void tune() {
    for (Kind kind : List.of(plain, mirrored)) {
      double rate = kind.accepted.doubleValue() / Math.max(1, kind.tried.doubleValue());
      kind.chance = Math.max(LEAST_CHANCE, Math.sqrt(rate / WORTHWHILE));
    }
  }

  /**
   * Tries one sign at most, since two jumps in a row would often undo each other.
   *
   * @return how many chains moved
   */
  long attempt(Chains chains, List<Mode> modes) {
    double both = plain.chance + mirrored.chance;
    double pick = chains.random.uniform() * Math.max(1, both);
    return pick < both ? jump(pick < plain.chance ? plain : mirrored, chains, modes) : 0;
  }

  /** The move back exists only if the new point is nearest to the new mode. */
  private static long jump(Kind kind, Chains chains, List<Mode> modes) {
    UniformRandomProvider random = chains.random.source();
    Mode.Placed from = Mode.nearest(modes, chains.current.position);
    int[] here = from.mode();
    int[] there =
        Arrays.stream(here)
            .map(k -> (k + 1 + random.nextInt(modes.size() - 1)) % modes.size())
            .toArray();
    Arrays.stream(from.whitened()).forEach(whitened -> Vectors.scale(kind.sign, whitened));
    double[][] proposals = Mode.points(modes, new Mode.Placed(there, from.whitened()));
    System.arraycopy(proposals, 0, chains.proposed.position, 0, chains.count());
    int[] landed = Mode.nearest(modes, proposals).mode();
    double[] logVolume = modes.stream().mapToDouble(mode -> mode.metric().logVolume()).toArray();
    chains.evaluate(chains.proposed);
    long moved =
        IntStream.range(0, chains.count())
            .filter(c -> landed[c] == there[c])
            .filter(c -> chains.test(c, logVolume[there[c]] - logVolume[here[c]]))
            .count();
    kind.tried.add(chains.count());
    kind.accepted.add(moved);
    return moved;
  }
}
