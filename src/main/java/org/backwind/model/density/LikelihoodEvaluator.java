package org.backwind.model.density;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates a likelihood and its gradient by the inputs, in several lanes. It belongs to one
 * thread.
 */
final class LikelihoodEvaluator {
  private final int lanes;
  private final Residuals residuals;
  private final Signals.Lanes exact;
  private Signals.Lanes approximate;

  /** For each block and lane, the signal and then the derivative by it. */
  private final double[][][] signals;

  private final double[][][] adjoints;

  LikelihoodEvaluator(Likelihood likelihood, int lanes) {
    this.lanes = lanes;
    residuals = new Residuals(likelihood);
    exact = likelihood.signals.new Lanes(lanes);
    approximate = exact;
    signals = new double[2][lanes][likelihood.rows()];
    adjoints = new double[2][lanes][likelihood.rows()];
  }

  void approximateWith(@Nullable Signals copy) {
    approximate = copy == null ? exact : copy.new Lanes(lanes);
  }

  /** A value always comes from the exact sensitivity. */
  void evaluate(double[][] inputs, double @Nullable [] value, double @Nullable [][] gradient) {
    (value == null ? approximate : exact).apply(inputs, signals);
    for (int lane = 0; lane < lanes; lane++) {
      residuals.set(inputs[lane], signals[0][lane], signals[1][lane]);
      double logDensity = residuals.logDensity(value != null);
      if (value != null) {
        value[lane] = logDensity;
      }
      if (gradient != null) {
        Arrays.fill(gradient[lane], 0);
        residuals.pullBack(adjoints[0][lane], adjoints[1][lane], gradient[lane]);
      }
    }
    if (gradient != null) {
      approximate.pullBack(adjoints, gradient);
    }
  }
}
