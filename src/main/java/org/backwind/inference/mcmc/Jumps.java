package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.backwind.linalg.Matrix;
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
    double[][] positions = chains.current.position;
    double[][] proposals = chains.proposed.position;
    UniformRandomProvider random = chains.random.source();
    int[] here = Mode.nearest(modes, positions);
    int[] there =
        Arrays.stream(here)
            .map(k -> (k + 1 + random.nextInt(modes.size() - 1)) % modes.size())
            .toArray();
    double[][] whitened = byMode(here, positions, (k, own) -> modes.get(k).whiten(own));
    double[][] offsets =
        byMode(there, whitened, (k, own) -> Matrix.transformed(modes.get(k).metric()::colour, own));
    for (int chain = 0; chain < chains.count(); chain++) {
      Vectors.copy(modes.get(there[chain]).position(), proposals[chain]);
      Vectors.addScaled(random.nextBoolean() ? 1 : -1, offsets[chain], proposals[chain]);
    }
    int[] landed = Mode.nearest(modes, proposals);
    double[] logVolume = modes.stream().mapToDouble(mode -> mode.metric().logVolume()).toArray();
    chains.evaluate(chains.proposed);
    return IntStream.range(0, chains.count())
        .filter(c -> landed[c] == there[c])
        .filter(c -> chains.test(c, logVolume[there[c]] - logVolume[here[c]]))
        .count();
  }

  /** Maps each vector by its mode's operation, which gets all of that mode's vectors at once. */
  private static double[][] byMode(
      int[] mode, double[][] vectors, BiFunction<Integer, double[][], double[][]> operation) {
    double[][] results = new double[vectors.length][];
    for (int k : Arrays.stream(mode).distinct().toArray()) {
      int[] own = IntStream.range(0, mode.length).filter(i -> mode[i] == k).toArray();
      double[][] mapped =
          operation.apply(k, Arrays.stream(own).mapToObj(i -> vectors[i]).toArray(double[][]::new));
      for (int i = 0; i < own.length; i++) {
        results[own[i]] = mapped[i];
      }
    }
    return results;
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
