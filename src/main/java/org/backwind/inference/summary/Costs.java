package org.backwind.inference.summary;

import java.util.Arrays;
import org.backwind.inference.Posterior;
import org.backwind.inference.analytic.GaussianPosterior;
import org.backwind.model.Layout;
import org.backwind.model.Observations;

/** Rough costs of what is worked out on request, in operations of a matrix product. */
record Costs(Posterior posterior, Marginals marginals) {
  /** About a second's work. */
  private static final double COSTLY = 4e10;

  /**
   * Work on one value at a time, such as a logarithm or a read from a file, runs this much slower.
   */
  private static final double PER_VALUE = 100;

  private static final double PER_SORTED_VALUE = 4000;

  /** Arrays of draws × rows: modelled values, signal, one term's share and log likelihoods. */
  private static final int ROW_ARRAYS = 4;

  Costs(Posterior posterior) {
    this(posterior, Marginals.of(posterior, 0));
  }

  boolean exact() {
    return posterior instanceof GaussianPosterior;
  }

  boolean costly(double operations) {
    return operations > COSTLY;
  }

  int unknowns() {
    return Layout.of(posterior.model().variables()).size();
  }

  private int rows() {
    Observations observations = posterior.model().observations();
    return observations == null ? 0 : observations.rows();
  }

  private int drawCount() {
    int[] shape = marginals.drawShape();
    return shape[0] * shape[1];
  }

  /** Of one pass over the sensitivity. */
  double fit() {
    Observations observations = posterior.model().observations();
    return observations == null ? 0 : PER_VALUE * Fit.entries(observations);
  }

  /** Of the uncertainty of every row. */
  double predictive() {
    Observations observations = posterior.model().observations();
    if (observations == null) {
      return 0;
    }
    if (posterior instanceof GaussianPosterior gaussian) {
      return fit() + gaussian.fitFlops();
    }
    boolean dense = observations.errors().covariance() != null;
    double perDraw =
        2 * fit() / PER_VALUE + PER_SORTED_VALUE * rows() + (dense ? Math.pow(rows(), 3) : 0);
    return Math.min(drawCount(), Rows.draws(rows())) * perDraw;
  }

  double diagnostics() {
    Observations observations = posterior.model().observations();
    String[] site = observations == null ? null : observations.labels().site();
    long sites = site == null ? 0 : Arrays.stream(site).distinct().count();
    return (exact() ? 2 + sites : 3) * predictive() + influence();
  }

  double influence() {
    return exact()
        ? 0
        : 4 * PER_VALUE * drawCount() * unknowns()
            + posterior.model().variables().stream()
                .mapToDouble(variable -> PriorPull.operations(variable, drawCount()))
                .sum();
  }

  /** Of the sds of so many elements. */
  double moments(int size) {
    return exact() ? (double) size * unknowns() * unknowns() : PER_VALUE * size * drawCount();
  }

  double covariance(int size) {
    return moments(size)
        + (double) size * size * (PER_VALUE + (exact() ? unknowns() : drawCount()));
  }

  double draws() {
    return drawCount()
        * (double) unknowns()
        * (exact() ? 4 * PER_VALUE + unknowns() + rows() : PER_VALUE);
  }

  long drawBytes(int size) {
    return marginals.sampleBytes(2L * size + (exact() ? 2L * unknowns() : 0));
  }

  long rowBytes() {
    long perRow = exact() ? 16 : (long) ROW_ARRAYS * Math.min(drawCount(), Rows.draws(rows()));
    long side = Math.min(rows(), unknowns());
    return Double.BYTES * (perRow * rows() + (exact() ? 2 * side * side : 0))
        + (exact() ? 0 : drawBytes(unknowns()));
  }
}
