package org.backwind.model.distribution;

import org.apache.commons.numbers.gamma.Erfc;
import org.apache.commons.numbers.gamma.Erfcx;

/** The standard normal distribution in logs, accurate far into its tails. */
public final class StandardNormal {
  public static final double LOG_ROOT_TWO_PI = 0.5 * Math.log(2 * Math.PI);

  private StandardNormal() {}

  public static double logDensity(double z) {
    return -0.5 * z * z - LOG_ROOT_TWO_PI;
  }

  /** log Φ(z), with Φ(z) = erfcx(−z/√2)·exp(−z²/2)/2 in the lower tail. */
  public static double logCdf(double z) {
    double t = z / Math.sqrt(2);
    return z < 0 ? Math.log(0.5 * Erfcx.value(-t)) - t * t : Math.log1p(-0.5 * Erfc.value(t));
  }
}
