package org.backwind.model.distribution;

/** A value that is certain, as that of a normal whose sd is zero. */
record PointMass(double mean) implements Marginal {
  @Override
  public double cdf(double x) {
    return x >= mean ? 1 : 0;
  }

  @Override
  public double quantile(double p) {
    return mean;
  }

  @Override
  public double sd() {
    return 0;
  }
}
