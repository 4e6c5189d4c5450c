package org.backwind.model.density;

import org.backwind.model.ModelError;

/** The part of a {@link RoughLikelihood} that goes row by row. It belongs to one thread. */
interface RoughRows {
  /** The room that follows the rows in each array, so that a vector may start at any row. */
  int PADDING = 64;

  /**
   * Replaces the change in each block's signal with the derivative by it, both in units of the
   * rows' sds, and adds the derivatives by the errors' parameters.
   */
  void differentiate(double[] inputs, float[] first, float[] second, double[] byInputs);

  static RoughRows of(RoughLikelihood rough) {
    ModelError modelError = rough.likelihood.observations.errors().modelError();
    return rough.likelihood.correlated()
            || (modelError != null && Math.abs(modelError.power() - 2) > FloatRows.POWER_RANGE)
        ? inDoubles(rough)
        : new FloatRows(rough);
  }

  private static RoughRows inDoubles(RoughLikelihood rough) {
    Residuals residuals = new Residuals(rough.likelihood);
    double[] sd = rough.sd;
    double[] one = new double[sd.length];
    double[] two = new double[sd.length];
    return (inputs, first, second, byInputs) -> {
      for (int i = 0; i < sd.length; i++) {
        one[i] = rough.centreSignals[0][i] + sd[i] * first[i];
        two[i] = rough.centreSignals[1][i] + sd[i] * second[i];
      }
      residuals.set(inputs, one, two);
      residuals.pullBack(one, two, byInputs);
      for (int i = 0; i < sd.length; i++) {
        first[i] = (float) (sd[i] * one[i]);
        second[i] = (float) (sd[i] * two[i]);
      }
    };
  }
}
