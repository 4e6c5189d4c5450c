package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.backwind.linalg.Workspace;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Tuning;

/** Tunes how far each variable's coordinates follow its parents, to where the posterior lies. */
final class Centring {
  /**
   * A coordinate that follows fully has the precision pull · σ², plus up to about this from its
   * prior.
   */
  private static final double OWN_PRIOR = 1.3;

  private Centring() {}

  /**
   * The density with its coordinates centred on some points. Each element's typical value is its
   * lower tercile, since the narrow end of a funnel is the hard one.
   */
  static JointDensity about(JointDensity density, List<double[]> positions) {
    List<Map<String, double[]>> points = Points.values(density, positions);
    Map<String, double[]> typical = new HashMap<>();
    for (String name : points.get(0).keySet()) {
      List<double[]> values =
          points.stream().map(point -> Objects.requireNonNull(point.get(name))).toList();
      double[] tercile = new double[values.get(0).length];
      Arrays.setAll(
          tercile,
          i -> values.stream().mapToDouble(v -> v[i]).sorted().toArray()[values.size() / 3]);
      typical.put(name, tercile);
    }
    Tuning tuning = density.tuning();
    Map<String, double[]> pull = density.noiseScales(typical);
    JointDensity following = density.retuned(tuning.loosened(typical, pull.keySet()));
    double[] centre = following.locate(typical, positions.get(0));
    double[] precisions =
        Workspace.scoped(
            () -> new Curvature(following).at(List.of(centre), new BitSet()).precisions());
    pull.forEach(
        (name, scale) -> {
          int first = density.space().continuous().offset(name);
          Arrays.setAll(
              scale, i -> Math.max(0, precisions[first + i] - OWN_PRIOR) / scale[i] / scale[i]);
        });
    return density.retuned(tuning.recentred(typical, pull));
  }
}
