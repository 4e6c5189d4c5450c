package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;
import org.backwind.model.Layout;
import org.backwind.model.Variable;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Space;
import org.backwind.model.density.Tuning;

/** Measures how hard all but its own prior holds each element that follows its parents. */
final class Pulls {
  /**
   * A coordinate that follows fully has the precision pull · σ², plus up to about this from its
   * prior.
   */
  private static final double OWN_PRIOR = 1.3;

  private static final double LEAST_SHARE = 1e-6;

  /** Correlated elements mixed about a tenth faster with more pull than their resolutions give. */
  private static final double CORRELATED = 2;

  private Pulls() {}

  /**
   * @param following in coordinates that follow fully, and so have a prior sd of about 1
   * @param scales the prior sds that those coordinates are in units of
   */
  static Map<String, double[]> at(
      JointDensity following, double[] centre, Map<String, double[]> scales) {
    if (scales.isEmpty()) {
      return Map.of();
    }
    Space space = following.space();
    Layout layout = space.continuous();
    Set<String> correlated = following.tuning().centred();
    // A parent that was free would take its children with it at no cost.
    BitSet held = new BitSet();
    correlated.forEach(name -> held.or(space.parents(space.model().variable(name))));
    Metric metric = new Curvature(following).at(List.of(centre), held);
    double[] precisions = metric.precisions();
    held.stream().forEach(i -> precisions[i] /= Curvature.HELD);
    Map<String, double[]> pulls = new HashMap<>();
    scales.forEach(
        (name, scale) -> {
          int first = layout.offset(name);
          double[] pull = new double[scale.length];
          if (correlated.contains(name)) {
            Matrix response = response(following, metric, space.model().variable(name));
            Arrays.setAll(pull, i -> CORRELATED * pull(response.get(i, i), scale[i]));
            double common = Vectors.sum(response.toArray()) / scale.length;
            pulls.put(
                Tuning.common(name),
                new double[] {pull(common, Vectors.sum(scale) / scale.length)});
          } else {
            Arrays.setAll(
                pull, i -> Math.max(0, precisions[first + i] - OWN_PRIOR) / scale[i] / scale[i]);
          }
          pulls.put(name, pull);
        });
    return pulls;
  }

  /** That which leaves a prior of this sd its share of the precision. */
  private static double pull(double share, double sd) {
    return (1 / Math.max(LEAST_SHARE, Math.min(1, share)) - 1) / sd / sd;
  }

  /**
   * How a correlated variable's posterior mean moves with its prior's: its posterior covariance
   * times K⁻¹, or the identity less the averaging kernel. Its conditional precisions would miss
   * what the data see of many elements at once.
   */
  private static Matrix response(JointDensity following, Metric metric, Variable variable) {
    Layout layout = following.space().continuous();
    Matrix rows = Matrix.zeros(variable.size(), metric.dimension());
    Matrix own = rows.columns(layout.offset(variable.name()), layout.end(variable));
    own.assign(following.space().inverseCorrelation(variable, following.tuning().typical()));
    // The metric's floor is part of the prior, and must not pass for data.
    IntStream.range(0, variable.size()).forEach(i -> own.add(i, i, FullCurvature.LEAST_PRIOR));
    metric.pull(rows);
    metric.colour(rows);
    return own;
  }
}
