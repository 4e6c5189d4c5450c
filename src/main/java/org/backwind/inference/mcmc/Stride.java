package org.backwind.inference.mcmc;

import java.util.stream.IntStream;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;

/**
 * Chooses how many leapfrog steps share one gradient of the true likelihood, the others using its
 * quadratic approximation. The costs are rough nanoseconds. They are counted and never timed, so
 * that a seed repeats its answer.
 */
final class Stride {
  /** The difference between the two is a soft force, which bears about this whitened step. */
  private static final double OUTER_STEP = 1;

  private static final int LONGEST = 6;

  /** The share of the cost that a stride must save to be worth trying, or keeping. */
  private static final double SAVING = 0.1;

  private final double cheap;
  private final double dear;
  private final double duration;
  private final double plainStep;

  Stride(JointDensity density, Likelihood likelihood, double duration, double plainStep) {
    double n = density.dimension();
    double inputs = likelihood.size();
    cheap = 100 * n + 0.03 * (2 * n * n + inputs * inputs);
    dear = likelihood.rows() * (0.1 * inputs + (likelihood.correlated() ? 40 : 8));
    this.duration = duration;
    this.plainStep = plainStep;
  }

  /** The strides to try, in order. */
  int[] candidates() {
    int first = (int) Math.min(LONGEST, Math.max(2, Math.round(OUTER_STEP / plainStep)));
    return IntStream.of(first, 2).distinct().filter(stride -> pays(stride, plainStep)).toArray();
  }

  /** Whether a stride pays, given the step that keeps its acceptance on target. */
  boolean pays(int stride, double step) {
    return cost(stride, step) < (1 - SAVING) * cost(1, plainStep);
  }

  private double cost(int stride, double step) {
    return (duration / step + stride / 2.0) * (cheap + dear / stride);
  }
}
