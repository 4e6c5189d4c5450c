package org.backwind.model.distribution;

/** Something that is no probability distribution. */
record Improper() implements Marginal {
  @Override
  public double cdf(double x) {
    return Double.NaN;
  }

  @Override
  public double quantile(double p) {
    return Double.NaN;
  }

  @Override
  public double mean() {
    return Double.NaN;
  }

  @Override
  public double sd() {
    return Double.NaN;
  }
}
