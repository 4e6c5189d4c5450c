package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.backwind.linalg.Workspace;
import org.backwind.model.Layout;
import org.backwind.model.Variable;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Tuning;
import org.backwind.model.density.Warp;
import org.backwind.model.distribution.Family;

/** Tunes how far each variable's coordinates follow its parents, to where the posterior lies. */
final class Centring {
  /** A parent is pressed against a bound within so many of its sds. */
  private static final double PRESSED = 3;

  /** The sd that sets its knee, over its own. */
  private static final double KNEE = 0.6;

  /** These priors keep a parent from its bound. */
  private static final Set<Family> VANISHING =
      Set.of(Family.LOGNORMAL, Family.GAMMA, Family.INVERSE_GAMMA, Family.BETA);

  private Centring() {}

  /** The density with its coordinates centred on the medians of some points. */
  static JointDensity about(JointDensity density, List<double[]> positions) {
    List<Map<String, double[]>> points = Points.values(density, positions);
    Map<String, double[]> typical = new HashMap<>();
    points
        .get(0)
        .forEach(
            (name, first) -> {
              double[] medians = new double[first.length];
              Arrays.setAll(medians, i -> sorted(points, name, i)[points.size() / 2]);
              typical.put(name, medians);
            });
    Tuning tuning = density.tuning();
    Map<String, double[]> scales = density.noiseScales(typical);
    JointDensity following = density.retuned(tuning.loosened(typical, scales.keySet()));
    double[] centre = following.locate(typical, positions.get(0));
    Map<String, double[]> pull = Workspace.scoped(() -> Pulls.at(following, centre, scales));
    Tuning pulled = tuning.recentred(typical, dataSd(density, points), pull);
    JointDensity plain = density.retuned(pulled);
    Map<String, List<Warp>> warps =
        Workspace.scoped(() -> Warps.at(plain, plain.locate(typical, centre)));
    return warps.isEmpty() ? plain : plain.retuned(pulled.warping(warps));
  }

  /**
   * With a knee for each parent that is pressed against a bound. The children follow it there, so
   * the density is smooth in the parent itself, and its log would have a long tail.
   */
  private static Map<String, double[]> dataSd(
      JointDensity density, List<Map<String, double[]>> points) {
    Layout layout = density.space().continuous();
    Map<String, double[]> dataSd = new HashMap<>();
    density.tuning().dataSd().forEach((name, sd) -> dataSd.put(name, sd.clone()));
    for (int parent : density.parents(true).stream().toArray()) {
      Variable owner = layout.owner(parent);
      int at = layout.position(parent);
      double[] values = sorted(points, owner.name(), at);
      double sd = (values[values.length * 5 / 6] - values[values.length / 6]) / 2;
      if (!VANISHING.contains(owner.prior().family())
          && density.space().clearance(parent, values[values.length / 2]) < PRESSED * sd) {
        Tuning.put(dataSd, owner, at, KNEE * sd);
      }
    }
    return dataSd;
  }

  private static double[] sorted(List<Map<String, double[]>> points, String name, int element) {
    return points.stream()
        .mapToDouble(point -> Objects.requireNonNull(point.get(name))[element])
        .sorted()
        .toArray();
  }
}
