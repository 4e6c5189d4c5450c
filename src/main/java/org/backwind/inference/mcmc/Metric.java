package org.backwind.inference.mcmc;

import java.util.function.BiConsumer;
import org.backwind.linalg.Matrix;

/**
 * An estimate M of the posterior's precision, as a map S with S·Sᵀ = M⁻¹ under which the posterior
 * is about standard normal. Each operation replaces the rows of a matrix, and any thread may call
 * it.
 */
interface Metric extends AutoCloseable {
  /**
   * Up to this trace of M, in units of each coordinate's sd, rounding S to 16 bits moves the
   * whitened precision by about 2% at most.
   */
  double ROUGH_STIFFNESS = 1e6;

  int dimension();

  /** S·q: a whitened step, in the coordinates. */
  void colour(Matrix rows);

  /** Sᵀ·g: a gradient by the coordinates, as one by the whitened position. */
  void pull(Matrix rows);

  /** S⁻¹·u: a step in the coordinates, whitened. */
  void whiten(Matrix rows);

  /** {@link #colour} and {@link #pull} for one thread's inner loop, on vectors in the heap. */
  record Lanes(
      BiConsumer<double[][], double[][]> colour, BiConsumer<double[][], double[][]> pull) {}

  /**
   * Prepares those operations. They may round S, which changes only the path: the leapfrog map
   * stays reversible and keeps volume.
   *
   * @param scratch has a row for each lane
   */
  default Lanes lanes(Matrix scratch) {
    return plainLanes(scratch);
  }

  /** The same with nothing prepared. */
  default Lanes plainLanes(Matrix scratch) {
    return new Lanes(
        (from, to) -> scratch.transform(this::colour, from, to),
        (from, to) -> scratch.transform(this::pull, from, to));
  }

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
