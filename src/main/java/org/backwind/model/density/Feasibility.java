package org.backwind.model.density;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Vectors;
import org.backwind.model.Condition;
import org.backwind.model.Layout;
import org.backwind.model.ModelException;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;
import org.backwind.model.expression.Slots;
import org.backwind.model.expression.Tape;

/** Finds a point at which a density is not zero. */
public final class Feasibility {
  private static final int ATTEMPTS = 400;
  private static final int RELAXATIONS = 60;

  /**
   * Stepping past a wall, and not only up to it, ends strictly inside (Motzkin and Schoenberg
   * 1954).
   */
  private static final double OVERSHOOT = 1.3;

  private Feasibility() {}

  /**
   * Tries the priors' centre and then ever wider draws, each pushed back across the walls that it
   * is behind.
   *
   * @throws ModelException if none has any density
   */
  public static double[] find(JointDensity density, UniformRandomProvider random) {
    DensityEvaluator evaluator = new DensityEvaluator(density, 1);
    ZigguratSampler.NormalizedGaussian normal = ZigguratSampler.NormalizedGaussian.of(random);
    double[] value = new double[1];
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      Parallel.checkCancelled();
      double spread = attempt == 0 ? 0 : Math.pow(2, attempt % 8 - 2);
      double[][] point = {normal.samples(density.dimension()).map(z -> spread * z).toArray()};
      evaluator.evaluate(point, value, null);
      if (Double.isInfinite(value[0]) && !density.walls().isEmpty()) {
        relax(density, point[0], density.states().get(random.nextInt(density.states().size())));
        evaluator.evaluate(point, value, null);
      }
      if (Double.isFinite(value[0])) {
        return point[0];
      }
    }
    List<String> pointers =
        density.space().model().conditions().stream().map(Condition::pointer).toList();
    throw new ModelException(
        pointers.isEmpty() ? "/priors" : pointers.get(0),
        pointers.isEmpty()
            ? "The model has no density at any point that was tried: a parameter that must be positive is not, or an error sd is zero."
            : "No values that the priors allow were found to satisfy "
                + String.join(" and ", pointers)
                + ". They contradict each other or the priors, or are undefined there.");
  }

  /** Newton's method on the summed shortfall of the margins. */
  private static void relax(JointDensity density, double[] point, Map<String, double[]> state) {
    Expression margins =
        Expressions.concatenate(density.walls().stream().map(Wall::margin).toList());
    Expression shortfall =
        density.resolve(
            Expressions.sum(Expressions.apply(Operator.MIN, margins, Expressions.constant(0))));
    Layout layout = density.space().continuous();
    Map<String, Integer> offsets = new HashMap<>();
    layout
        .variables()
        .forEach(v -> offsets.put(Coordinates.reference(v).name(), layout.offset(v.name())));
    Tape tape = new Tape(List.of(shortfall), 1, offsets.keySet());
    state.forEach((name, values) -> tape.set(name, 0, values, 0));
    Slots slots = tape.slots(shortfall);
    for (int step = 0; step < RELAXATIONS && slots.differentiated(); step++) {
      offsets.forEach((name, offset) -> tape.set(name, 0, point, offset));
      tape.forward();
      tape.clearAdjoints();
      slots.adjoint()[0][0] = 1;
      tape.backward();
      double[] gradient = new double[point.length];
      offsets.forEach((name, offset) -> tape.addGradient(name, 0, gradient, offset));
      double length = Math.sqrt(Vectors.dot(gradient, gradient));
      double distance = -OVERSHOOT * slots.value()[0][0] / length;
      if (!(distance > 0 && length > 0)) {
        return;
      }
      Vectors.addScaled(
          Math.min(distance, 1 + 0.5 * Math.sqrt(Vectors.dot(point, point))) / length,
          gradient,
          point);
    }
  }
}
