package org.backwind.inference.mcmc;

import org.backwind.linalg.Matrix;

/**
 * An estimate M of the posterior's precision, as a map S with S·Sᵀ = M⁻¹ under which the posterior
 * is about standard normal. Each operation replaces the rows of a matrix, and any thread may call
 * it.
 */
interface Metric extends AutoCloseable {
  int dimension();

  /** S·q: a whitened step, in the coordinates. */
  void colour(Matrix rows);

  /** Sᵀ·g: a gradient by the coordinates, as one by the whitened position. */
  void pull(Matrix rows);

  /** S⁻¹·u: a step in the coordinates, whitened. */
  void whiten(Matrix rows);

  /** log det S. */
  double logVolume();

  /** The diagonal of M. */
  double[] precisions();

  /** The diagonal of M⁻¹. */
  double[] variances();

  /** Multiplies each coordinate's sd by a factor, and keeps the correlations. */
  void scale(double[] factors);

  @Override
  void close();
}
