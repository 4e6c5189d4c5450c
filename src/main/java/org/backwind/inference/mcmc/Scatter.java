package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.backwind.linalg.Vectors;
import org.backwind.model.density.DensityEvaluator;
import org.backwind.model.density.JointDensity;

/** Spreads the chains' first positions about the modes. */
final class Scatter {
  private static final int ATTEMPTS = 40;

  private Scatter() {}

  /**
   * Draws from each mode's normal approximation, drawn nearer where the density falls much faster.
   * Every mode gets a chain, so that R-hat shows it if they never change places.
   */
  static List<double[]> about(JointDensity density, List<Mode> modes, Randomness random) {
    int n = density.dimension();
    DensityEvaluator evaluator = new DensityEvaluator(density, Ensemble.CHAINS);
    double[] height = new double[Ensemble.CHAINS];
    int[] home = IntStream.range(0, Ensemble.CHAINS).map(chain -> chain % modes.size()).toArray();
    List<double[]> starts =
        Arrays.stream(home).mapToObj(k -> modes.get(k).position()).collect(Collectors.toList());
    BitSet placed = new BitSet();
    for (int attempt = 0; attempt < ATTEMPTS && placed.cardinality() < Ensemble.CHAINS; attempt++) {
      double[][] whitened = new double[Ensemble.CHAINS][n];
      for (double[] draw : whitened) {
        random.fillNormal(draw);
        Vectors.scale(Math.pow(0.7, attempt), draw);
      }
      double[][] trial = Mode.points(modes, new Mode.Placed(home, whitened));
      evaluator.evaluate(trial, height, null);
      for (int chain = 0; chain < trial.length; chain++) {
        if (!placed.get(chain) && height[chain] > modes.get(home[chain]).logDensity() - n - 5) {
          placed.set(chain);
          starts.set(chain, trial[chain]);
        }
      }
    }
    return starts;
  }
}
