package org.backwind.model.density;

import org.backwind.linalg.Matrix;

/** The distribution of the residuals, given their model error. It belongs to one thread. */
interface Noise {
  /** The parameters that all rows share, or the derivatives by them. */
  final class Shared {
    double weight;
    double degreesOfFreedom;
    double timescale;
  }

  /** Up to a constant. */
  double logDensity(double[] residual, double[] modelVariance, Shared at);

  /**
   * Writes the derivatives by each residual, each row's model variance and the shared parameters.
   */
  void differentiate(
      double[] residual,
      double[] modelVariance,
      Shared at,
      double[] byResidual,
      double[] byVariance,
      Shared byShared);

  /** The sd of each row's error given the rows before it. */
  double[] innovationSd(double[] modelVariance, Shared at);

  /** Makes the rows of a matrix independent, and their errors those of a standard distribution. */
  void whiten(double[] modelVariance, Shared at, Matrix rows);
}
