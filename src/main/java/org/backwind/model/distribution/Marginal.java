package org.backwind.model.distribution;

import org.apache.commons.rng.UniformRandomProvider;

/** One element's distribution, truncation included. What does not exist is NaN. */
public sealed interface Marginal permits Truncated, Categorical, PointMass, Improper {
  /**
   * Every method gives NaN for a flat prior with an infinite bound, for invalid parameters, and if
   * the bounds hold no probability.
   *
   * @param parameters in the family's order; a categorical's are its probabilities
   */
  static Marginal of(Family family, double[] parameters, double lower, double upper) {
    if (family == Family.CATEGORICAL) {
      return Categorical.of(parameters, lower, upper);
    }
    if ((family == Family.NORMAL || family == Family.LOGNORMAL) && parameters[1] == 0) {
      return new PointMass(family == Family.NORMAL ? parameters[0] : Math.exp(parameters[0]));
    }
    Law law =
        family == Family.FLAT
            ? Law.of(Family.UNIFORM, lower, upper)
            : Law.of(family, parameters.clone());
    return law == null ? new Improper() : Truncated.of(law, lower, upper);
  }

  double cdf(double x);

  /** The least value whose cdf reaches {@code p}. */
  double quantile(double p);

  double mean();

  double sd();

  default double draw(UniformRandomProvider random) {
    return quantile(openUniform(random));
  }

  /** Uniform between 0 and 1, and never either of them, where a quantile may be infinite. */
  static double openUniform(UniformRandomProvider random) {
    return ((random.nextLong() >>> 12) + 0.5) * 0x1p-52;
  }
}
