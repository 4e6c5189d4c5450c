package org.backwind.inference.analytic;

import org.backwind.linalg.Matrix;

/**
 * The covariance Σ of a Gaussian vector, which is never formed. Arguments hold one linear function
 * f of the vector in each row, and are left as they are.
 */
interface Spread {
  /** The diagonal of Σ. Callers do not write to it. */
  double[] marginalVariances();

  /** The diagonal of F·Σ·Fᵀ. */
  double[] variance(Matrix rows);

  /** F·Σ·Fᵀ. */
  Matrix covariance(Matrix rows);

  /** F·Σ. */
  Matrix covarianceTimes(Matrix rows);
}
