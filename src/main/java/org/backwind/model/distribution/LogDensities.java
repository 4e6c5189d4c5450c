package org.backwind.model.distribution;

import java.util.Arrays;
import org.apache.commons.numbers.gamma.Digamma;
import org.apache.commons.numbers.gamma.GammaRatio;
import org.apache.commons.numbers.gamma.RegularizedGamma;

/**
 * Each family's log density at {@code a} = (x, parameters…), with its partials written to {@code
 * d}. Commons Statistics has the values but no derivatives.
 */
@SuppressWarnings("UnusedVariable") // The element is part of ScalarFunction's signature.
final class LogDensities {
  private static final double LOG_PI = Math.log(Math.PI);

  /** a log a − a − log Γ(a), from a density so that it keeps its digits for large a. */
  private static final Memo GAMMA_NORMALISER =
      new Memo(
          a -> Math.log(a * RegularizedGamma.P.derivative(a, a)),
          a -> Math.log(a) - Digamma.value(a));

  /** log(Γ((ν + 1)/2) / (Γ(ν/2)·√(νπ))), as a ratio so that it keeps its digits for large ν. */
  private static final Memo STUDENT_NORMALISER =
      new Memo(
          nu -> -Math.log(GammaRatio.delta(nu / 2, 0.5) * Math.sqrt(nu * Math.PI)),
          nu -> 0.5 * (Digamma.value((nu + 1) / 2) - Digamma.value(nu / 2) - 1 / nu));

  private LogDensities() {}

  static double flat(int element, double[] a, double[] d) {
    d[0] = 0;
    return 0;
  }

  static double normal(int element, double[] a, double[] d) {
    double z = (a[0] - a[1]) / a[2];
    if (!positive(a[2]) || !Double.isFinite(z)) {
      return impossible(d);
    }
    d[1] = z / a[2];
    d[0] = -d[1];
    d[2] = (z * z - 1) / a[2];
    return StandardNormal.logDensity(z) - Math.log(a[2]);
  }

  static double lognormal(int element, double[] a, double[] d) {
    double log = Math.log(a[0]);
    double perSd = 1 / a[2];
    double z = (log - a[1]) * perSd;
    if (!positive(a[2]) || !Double.isFinite(z)) {
      return impossible(d);
    }
    d[1] = z * perSd;
    d[0] = -(d[1] + 1) / a[0];
    d[2] = (z * z - 1) * perSd;
    return StandardNormal.logDensity(z) - Math.log(a[2]) - log;
  }

  static double uniform(int element, double[] a, double[] d) {
    double width = a[2] - a[1];
    if (!(positive(width) && a[0] >= a[1] && a[0] <= a[2])) {
      return impossible(d);
    }
    d[0] = 0;
    d[1] = 1 / width;
    d[2] = -d[1];
    return -Math.log(width);
  }

  static double exponential(int element, double[] a, double[] d) {
    double z = a[0] / a[1];
    if (!(positive(a[1]) && z >= 0 && z < Double.POSITIVE_INFINITY)) {
      return impossible(d);
    }
    d[0] = -1 / a[1];
    d[1] = (z - 1) / a[1];
    return -z - Math.log(a[1]);
  }

  static double gamma(int element, double[] a, double[] d) {
    double x = a[0];
    double shape = a[1];
    double rate = a[2];
    if (!positive(x) || !positive(shape) || !positive(rate)) {
      return impossible(d);
    }
    double logDensity = ofLogGamma(shape, x, rate / shape, d, 1);
    d[0] = (shape - 1) / x - rate;
    d[2] = shape / rate - x;
    return logDensity - Math.log(x);
  }

  static double inverseGamma(int element, double[] a, double[] d) {
    double x = a[0];
    double shape = a[1];
    double scale = a[2];
    if (!positive(x) || !positive(shape) || !positive(scale)) {
      return impossible(d);
    }
    double logDensity = ofLogGamma(shape, 1 / x, scale / shape, d, 1);
    d[0] = (scale / x - shape - 1) / x;
    d[2] = shape / scale - 1 / x;
    return logDensity - Math.log(x);
  }

  static double beta(int element, double[] a, double[] d) {
    double x = a[0];
    if (!(x > 0 && x < 1 && positive(a[1]) && positive(a[2]))) {
      return impossible(d);
    }
    double count = a[1] + a[2];
    Memo.Entry both = GAMMA_NORMALISER.at(count);
    double logDensity =
        ofLogGamma(a[1], x, count / a[1], d, 1) + ofLogGamma(a[2], 1 - x, count / a[2], d, 2);
    d[0] = (a[1] - 1) / x - (a[2] - 1) / (1 - x);
    d[1] -= both.slope();
    d[2] -= both.slope();
    return logDensity - both.value() - Math.log(x * (1 - x));
  }

  /**
   * The log density of log x, for a gamma x with the mean 1/{@code perMean}. The textbook's terms
   * would cancel for a large shape, and leave a rounding error that a chain could jump into.
   *
   * @param at where in {@code d} to write the partial by the shape, at a fixed rate
   */
  private static double ofLogGamma(double shape, double x, double perMean, double[] d, int at) {
    Memo.Entry normaliser = GAMMA_NORMALISER.at(shape);
    double ratio = x * perMean;
    double log = ratio >= Double.MIN_NORMAL ? Math.log(ratio) : Math.log(x) + Math.log(perMean);
    d[at] = log + normaliser.slope();
    return shape * (log - (ratio - 1)) + normaliser.value();
  }

  static double studentT(int element, double[] a, double[] d) {
    double z = (a[0] - a[1]) / a[2];
    double nu = a[3];
    if (!positive(a[2]) || !positive(nu) || !Double.isFinite(z * z)) {
      return impossible(d);
    }
    Memo.Entry normaliser = STUDENT_NORMALISER.at(nu);
    double log = Math.log1p(z * z / nu);
    double pull = (nu + 1) * z / (nu + z * z);
    d[1] = pull / a[2];
    d[0] = -d[1];
    d[2] = (pull * z - 1) / a[2];
    d[3] = normaliser.slope() + 0.5 * (pull * z / nu - log);
    return normaliser.value() - 0.5 * (nu + 1) * log - Math.log(a[2]);
  }

  static double cauchy(int element, double[] a, double[] d) {
    double z = (a[0] - a[1]) / a[2];
    if (!positive(a[2]) || !Double.isFinite(z * z)) {
      return impossible(d);
    }
    double pull = 2 * z / (1 + z * z);
    d[1] = pull / a[2];
    d[0] = -d[1];
    d[2] = (pull * z - 1) / a[2];
    return -LOG_PI - Math.log(a[2] * (1 + z * z));
  }

  static double categorical(int element, double[] a, double[] d) {
    double sum = 0;
    for (int k = 1; k < a.length; k++) {
      sum += a[k] >= 0 ? a[k] : Double.NaN;
    }
    int state = (int) a[0];
    if (state != a[0] || state < 0 || state > a.length - 2 || !positive(a[state + 1] / sum)) {
      return impossible(d);
    }
    Arrays.fill(d, -1 / sum);
    d[0] = 0;
    d[state + 1] += 1 / a[state + 1];
    return Math.log(a[state + 1] / sum);
  }

  static boolean positive(double value) {
    return value > 0 && value < Double.POSITIVE_INFINITY;
  }

  static double impossible(double[] d) {
    Arrays.fill(d, 0);
    return Double.NEGATIVE_INFINITY;
  }
}
