package org.backwind.model.distribution;

import org.apache.commons.rng.UniformRandomProvider;

/** A continuous distribution between bounds, which may be those of its support. */
final class Truncated implements Marginal {
  /** Below this tail probability, a quantile is sought in logs. */
  private static final double LEAST_INVERTED = 1e-30;

  private static final double MOST_REJECTED = 0.75;
  private static final int ATTEMPTS = 32;
  private static final double TANH_SINH_STEP = 1.0 / 16;
  private static final int TANH_SINH_NODES = 90;

  private final Law law;
  private final double lower;
  private final double upper;
  private final double logMass;

  /** The probabilities that the truncation cuts off. */
  private final double cutBelow;

  private final double cutAbove;

  private Truncated(Law law, double lower, double upper, double logMass) {
    this.law = law;
    this.lower = lower;
    this.upper = upper;
    this.logMass = logMass;
    cutBelow = Math.exp(law.logTail(lower, false));
    cutAbove = Math.exp(law.logTail(upper, true));
  }

  static Marginal of(Law law, double lower, double upper) {
    double logMass = law.logMass(lower, upper);
    return Double.isFinite(logMass)
        ? new Truncated(law, Math.max(lower, law.least()), Math.min(upper, law.greatest()), logMass)
        : new Improper();
  }

  @Override
  public double cdf(double x) {
    return Math.min(1, Math.exp(law.logMass(lower, Math.min(x, upper)) - logMass));
  }

  @Override
  public double quantile(double p) {
    if (Double.isNaN(p)) {
      return p;
    }
    return p <= 0.5 ? quantile(p, false) : quantile(1 - p, true);
  }

  /** The value with probability {@code p}, at most a half, above it or below it. */
  private double quantile(double p, boolean above) {
    if (p <= 0) {
      return above ? upper : lower;
    }
    double mass = Math.exp(logMass);
    double tailBelow = cutBelow + (above ? 1 - p : p) * mass;
    double tailAbove = cutAbove + (above ? p : 1 - p) * mass;
    double tail = Math.min(tailBelow, tailAbove);
    if (tail < LEAST_INVERTED || mass < Law.NARROW * tail) {
      return bisect(Math.log(p) + logMass, above);
    }
    return Math.max(lower, Math.min(upper, law.quantile(tail, tailAbove < tailBelow)));
  }

  /** Bisects the doubles themselves, in their order, which takes at most 64 steps at any scale. */
  private double bisect(double logProbability, boolean above) {
    long low = ordered(Double.doubleToLongBits(lower));
    long high = ordered(Double.doubleToLongBits(upper));
    while (low + 1 < high) {
      long middle = (low & high) + ((low ^ high) >> 1);
      double x = Double.longBitsToDouble(ordered(middle));
      if (above ? law.logMass(x, upper) > logProbability : law.logMass(lower, x) < logProbability) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return Double.longBitsToDouble(ordered(high));
  }

  /** Turns a double's bits into a long of the same order, and back. */
  private static long ordered(long bits) {
    return bits ^ ((bits >> 63) >>> 1);
  }

  /** Rejection, while it is likely to succeed, costs far less than a search for a quantile. */
  @Override
  public double draw(UniformRandomProvider random) {
    for (int attempt = 0; attempt < ATTEMPTS && cutBelow + cutAbove < MOST_REJECTED; attempt++) {
      double x = law.draw(random);
      if (x > lower && x < upper) {
        return x;
      }
    }
    return quantile(Marginal.openUniform(random));
  }

  @Override
  public double mean() {
    return moment(law.mean(), 0);
  }

  @Override
  public double sd() {
    return moment(law.sd(), 1);
  }

  private double moment(double untruncated, int which) {
    if (!Double.isFinite(untruncated) && !Double.isFinite(upper - lower)) {
      return Double.NaN;
    }
    return lower == law.least() && upper == law.greatest() ? untruncated : meanAndSd()[which];
  }

  /**
   * E g(X) = ∫ g(quantile(p)) dp by the tanh–sinh rule, which copes with heavy tails at its ends.
   */
  private double[] meanAndSd() {
    double median = quantile(0.5);
    double first = 0;
    double second = 0;
    for (int k = 1; k <= TANH_SINH_NODES; k++) {
      double t = k * TANH_SINH_STEP;
      double p = 1 / (1 + Math.exp(Math.PI * Math.sinh(t)));
      double weight = TANH_SINH_STEP * Math.PI * Math.cosh(t) * p * (1 - p);
      double low = quantile(p, false) - median;
      double high = quantile(p, true) - median;
      double term = weight * low * low + weight * high * high;
      first += weight * (low + high);
      second += term;
      if (term < Math.ulp(second)) {
        break;
      }
    }
    return new double[] {median + first, Math.sqrt(second - first * first)};
  }
}
