package org.backwind.inference.analytic;

import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.linalg.Matrix;

/** The posterior of the innovations of a {@link StatePrior}, given some {@link Readings}. */
interface Solution extends Spread {
  double[] mean();

  /** Draws from N(0, Σ), one in each row. */
  Matrix noise(int count, ContinuousSampler normal);

  /** Replaces each row by the likeliest change near it that keeps the exact conditions. */
  default void keepConditions(Matrix changes) {}

  /** The misfit of all the readings plus the prior cost, at the mean. */
  double cost();

  double priorCost();

  /** log det of the covariance that the prior predicts for the readings. */
  double logDeterminant();

  /** tr(Σ·Jᵀ·R⁻¹·J) over all the readings. */
  double trace();
}
