package org.backwind.inference.mcmc;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.backwind.linalg.Workspace;
import org.backwind.model.density.DensityEvaluator;
import org.backwind.model.density.JointDensity;

/** Translates between coordinates and values, outside any inner loop. */
final class Points {
  private Points() {}

  /** The variables at each position, in its likeliest discrete state. */
  static List<Map<String, double[]>> values(JointDensity density, List<double[]> positions) {
    return Workspace.scoped(
        () -> {
          DensityEvaluator evaluator = new DensityEvaluator(density, positions.size());
          double[][] lanes = positions.toArray(double[][]::new);
          return evaluator.values(lanes, evaluator.states(lanes, null));
        });
  }

  /** The same points in other coordinates. */
  static List<double[]> move(JointDensity from, JointDensity to, List<double[]> positions) {
    List<Map<String, double[]>> values = values(from, positions);
    return IntStream.range(0, positions.size())
        .mapToObj(k -> to.locate(values.get(k), positions.get(k)))
        .toList();
  }
}
