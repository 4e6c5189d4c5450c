package org.backwind.model.density;

import java.util.Arrays;
import org.backwind.linalg.Products;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates a likelihood and its gradient by the inputs, in several lanes. It belongs to one
 * thread.
 */
final class LikelihoodEvaluator {
  private final int lanes;
  private final Residuals residuals;
  private final Signals<double[]>.Products sensitivity;

  /** For each block and lane, the signal and then the derivative by it. */
  private final double[][][] signals;

  LikelihoodEvaluator(Likelihood likelihood, int lanes) {
    this.lanes = lanes;
    residuals = new Residuals(likelihood);
    sensitivity = likelihood.signals.new Products(lanes);
    signals = new double[2][lanes][likelihood.rows()];
  }

  void evaluate(double[][] inputs, double @Nullable [] value, double @Nullable [][] gradient) {
    sensitivity.apply(inputs, signals);
    for (int lane = 0; lane < lanes; lane++) {
      residuals.set(inputs[lane], signals[0][lane], signals[1][lane]);
      if (value != null) {
        value[lane] = residuals.logDensity();
      }
      if (gradient != null) {
        Arrays.fill(gradient[lane], 0);
        residuals.pullBack(signals[0][lane], signals[1][lane], gradient[lane]);
      }
    }
    if (gradient != null) {
      sensitivity.pullBack(signals, gradient);
    }
  }
}
