package org.backwind.model.distribution;

import static org.backwind.model.distribution.LogDensities.positive;

import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.statistics.distribution.BetaDistribution;
import org.apache.commons.statistics.distribution.CauchyDistribution;
import org.apache.commons.statistics.distribution.ContinuousDistribution;
import org.apache.commons.statistics.distribution.ExponentialDistribution;
import org.apache.commons.statistics.distribution.GammaDistribution;
import org.apache.commons.statistics.distribution.LogNormalDistribution;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.apache.commons.statistics.distribution.TDistribution;
import org.apache.commons.statistics.distribution.UniformContinuousDistribution;
import org.jspecify.annotations.Nullable;

/**
 * A proper continuous distribution before truncation, as x = location + scale·z. Its probabilities
 * are in logs, so that they outlast the underflow of those of z, which Commons Statistics gives.
 */
final class Law {
  private static final double LEAST_TAIL = 1e-290;

  /** Below this share of a tail, a difference of tails loses more digits than Simpson's rule. */
  static final double NARROW = 1e-4;

  private static final double[] LAGUERRE_NODES = {
    0.3225476896193923, 1.7457611011583467, 4.536620296921128, 9.395070912301133
  };
  private static final double[] LAGUERRE_WEIGHTS = {
    0.6031541043416336, 0.3574186924377997, 0.03888790851500538, 0.0005392947055613275
  };

  private final Family family;
  private final double[] parameters;
  private final ContinuousDistribution standard;
  private final double location;
  private final double scale;

  private Law(
      Family family, double[] p, ContinuousDistribution standard, double location, double scale) {
    this.family = family;
    this.parameters = p;
    this.standard = standard;
    this.location = location;
    this.scale = scale;
  }

  /** Null if a parameter is invalid, or the family is flat or discrete. */
  static @Nullable Law of(Family family, double... p) {
    if (!valid(family, p)) {
      return null;
    }
    return switch (family) {
      case NORMAL -> new Law(family, p, NormalDistribution.of(0, 1), p[0], p[1]);
      case LOGNORMAL -> new Law(family, p, LogNormalDistribution.of(p[0], p[1]), 0, 1);
      case UNIFORM -> new Law(family, p, UniformContinuousDistribution.of(p[0], p[1]), 0, 1);
      case EXPONENTIAL -> new Law(family, p, ExponentialDistribution.of(1), 0, p[0]);
      case GAMMA -> new Law(family, p, GammaDistribution.of(p[0], 1), 0, 1 / p[1]);
      case INVERSE_GAMMA -> new Law(family, p, new InverseGammaDistribution(p[0], 1), 0, p[1]);
      case BETA -> new Law(family, p, BetaDistribution.of(p[0], p[1]), 0, 1);
      case STUDENT_T -> new Law(family, p, TDistribution.of(p[2]), p[0], p[1]);
      case CAUCHY -> new Law(family, p, CauchyDistribution.of(0, 1), p[0], p[1]);
      case FLAT, CATEGORICAL -> null;
    };
  }

  private static boolean valid(Family family, double[] p) {
    return switch (family) {
      case NORMAL, LOGNORMAL, CAUCHY -> Double.isFinite(p[0]) && positive(p[1]);
      case STUDENT_T -> Double.isFinite(p[0]) && positive(p[1]) && positive(p[2]);
      case UNIFORM -> positive(p[1] - p[0]);
      case EXPONENTIAL -> positive(p[0]);
      case GAMMA, INVERSE_GAMMA, BETA -> positive(p[0]) && positive(p[1]);
      case FLAT, CATEGORICAL -> true;
    };
  }

  double least() {
    return location + scale * standard.getSupportLowerBound();
  }

  double greatest() {
    return location + scale * standard.getSupportUpperBound();
  }

  double mean() {
    return location + scale * standard.getMean();
  }

  double sd() {
    return scale * Math.sqrt(standard.getVariance());
  }

  /** The value with probability {@code p} above it, or below it. */
  double quantile(double p, boolean above) {
    if (family == Family.CAUCHY) {
      // Here and in logTail, the library's form of the Cauchy cancels in the tails.
      return location + (above ? scale : -scale) / Math.tan(Math.PI * p);
    }
    double z =
        above ? standard.inverseSurvivalProbability(p) : standard.inverseCumulativeProbability(p);
    return location + scale * z;
  }

  double draw(UniformRandomProvider random) {
    return location + scale * standard.createSampler(random).sample();
  }

  double logDensity(double x) {
    return logDensity(x, new double[parameters.length + 1]);
  }

  private double logDensity(double x, double[] partials) {
    double[] arguments = new double[partials.length];
    arguments[0] = x;
    System.arraycopy(parameters, 0, arguments, 1, parameters.length);
    return family.logDensity().apply(0, arguments, partials);
  }

  /** log P(lower < X < upper), as a difference within the smaller tail. */
  double logMass(double lower, double upper) {
    double from = Math.max(lower, least());
    double to = Math.min(upper, greatest());
    if (!(from < to)) {
      return Double.NEGATIVE_INFINITY;
    }
    if (from == least()) {
      return logTail(to, false);
    }
    double above = logTail(from, true);
    if (to == greatest()) {
      return above;
    }
    double below = logTail(to, false);
    double tail = Math.min(above, below);
    if (tail == Double.NEGATIVE_INFINITY) {
      return tail;
    }
    double share = -Math.expm1((above < below ? logTail(to, true) : logTail(from, false)) - tail);
    if (share > NARROW) {
      return tail + Math.log(share);
    }
    double middle = logDensity(from + (to - from) / 2);
    double ends = Math.exp(logDensity(from) - middle) + Math.exp(logDensity(to) - middle);
    return middle + Math.log(to - from) + Math.log((4 + ends) / 6);
  }

  /** The log probability above x, or below it. */
  double logTail(double x, boolean above) {
    if (x <= least() || x >= greatest()) {
      return (x <= least()) == above ? 0 : Double.NEGATIVE_INFINITY;
    }
    if (family == Family.NORMAL || family == Family.LOGNORMAL) {
      double z = ((family == Family.NORMAL ? x : Math.log(x)) - parameters[0]) / parameters[1];
      return StandardNormal.logCdf(above ? -z : z);
    }
    double z = (x - location) / scale;
    double tail = above ? standard.survivalProbability(z) : standard.cumulativeProbability(z);
    if (family == Family.CAUCHY) {
      tail = Math.atan2(1, above ? z : -z) / Math.PI;
    }
    return tail > LEAST_TAIL ? Math.log(tail) : logFarTail(x, above);
  }

  /**
   * So far out, the density falls almost exponentially in x, or in the log of the distance to a
   * finite end of the support, and Gauss–Laguerre quadrature needs few points.
   */
  private double logFarTail(double x, boolean above) {
    double[] partials = new double[parameters.length + 1];
    double start = logDensity(x, partials);
    double end = above ? greatest() : least();
    boolean finite = Double.isFinite(end);
    double rate = Math.abs(finite ? partials[0] * (x - end) + 1 : partials[0]);
    double sum = 0;
    for (int k = 0; k < LAGUERRE_NODES.length; k++) {
      double step = LAGUERRE_NODES[k] / rate;
      double there =
          finite
              ? logDensity(end + (x - end) * Math.exp(-step)) - step
              : logDensity(above ? x + step : x - step);
      sum += LAGUERRE_WEIGHTS[k] * Math.exp(there - start + LAGUERRE_NODES[k]);
    }
    double tail = start + Math.log(sum / rate) + (finite ? Math.log(Math.abs(x - end)) : 0);
    return Double.isNaN(tail) ? Double.NEGATIVE_INFINITY : tail;
  }

  /** How fast a quantile at x moves with parameter k; NaN for a shape, which has no closed form. */
  double drift(int k, double x) {
    double[] p = parameters;
    return switch (family) {
      case NORMAL, CAUCHY, STUDENT_T -> k == 0 ? 1 : k == 1 ? (x - p[0]) / p[1] : Double.NaN;
      case LOGNORMAL -> k == 0 ? x : x * (Math.log(x) - p[0]) / p[1];
      case UNIFORM -> (k == 0 ? p[1] - x : x - p[0]) / (p[1] - p[0]);
      case EXPONENTIAL -> x / p[0];
      case GAMMA -> k == 0 ? Double.NaN : -x / p[1];
      case INVERSE_GAMMA -> k == 0 ? Double.NaN : x / p[1];
      case BETA, FLAT, CATEGORICAL -> Double.NaN;
    };
  }
}
