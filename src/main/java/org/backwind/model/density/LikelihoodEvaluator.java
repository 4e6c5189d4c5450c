package org.backwind.model.density;

import java.util.Arrays;
import org.backwind.linalg.Matrix;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates a likelihood and its gradient by the inputs, in several lanes. It belongs to one
 * thread.
 */
final class LikelihoodEvaluator {
  private final Likelihood likelihood;
  private final int lanes;
  private final Residuals residuals;
  private final Forward[] exact;
  private Forward[] approximate;

  /** For each block and lane, the signal and then the derivative by it. */
  private final double[][][] signals;

  private final double[][][] adjoints;

  LikelihoodEvaluator(Likelihood likelihood, int lanes) {
    this.likelihood = likelihood;
    this.lanes = lanes;
    residuals = new Residuals(likelihood);
    Matrix sensitivity = likelihood.sensitivity;
    exact =
        new Forward[] {
          Forward.exact(sensitivity, 0, likelihood.split, lanes),
          Forward.exact(sensitivity, likelihood.split, sensitivity.columns(), lanes)
        };
    approximate = exact;
    signals = new double[2][lanes][likelihood.rows()];
    adjoints = new double[2][lanes][likelihood.rows()];
  }

  void approximateWith(@Nullable SinglePrecision copy) {
    approximate =
        copy == null
            ? exact
            : new Forward[] {
              copy.forward(0, likelihood.split, lanes),
              copy.forward(likelihood.split, likelihood.sensitivity.columns(), lanes)
            };
  }

  void evaluate(double[][] inputs, double @Nullable [] value, double @Nullable [][] gradient) {
    boolean onePass = approximate == exact;
    if (value != null) {
      pass(exact, inputs, value, onePass ? gradient : null);
    }
    if (gradient != null && (value == null || !onePass)) {
      pass(approximate, inputs, null, gradient);
    }
  }

  private void pass(
      Forward[] blocks,
      double[][] inputs,
      double @Nullable [] value,
      double @Nullable [][] gradient) {
    blocks[0].apply(inputs, signals[0]);
    blocks[1].apply(inputs, signals[1]);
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
      blocks[0].pullBack(adjoints[0], gradient);
      blocks[1].pullBack(adjoints[1], gradient);
    }
  }
}
