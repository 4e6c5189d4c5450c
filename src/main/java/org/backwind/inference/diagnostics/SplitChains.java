package org.backwind.inference.diagnostics;

import java.util.Arrays;
import org.apache.commons.math3.transform.DftNormalization;
import org.apache.commons.math3.transform.FastFourierTransformer;
import org.apache.commons.math3.transform.TransformType;

/** R-hat and effective sample size of half-chains (Vehtari et al. 2021, as ArviZ computes them). */
final class SplitChains {
  private static final int LAGS_PER_PASS = 8;

  /** Past this lag, one transform costs less than going on pass by pass. */
  private static final int LAST_DIRECT_LAG = 64;

  private final int count;
  private final int length;

  /** Each half-chain less its mean. */
  private final double[] centred;

  /** Sums of lagged products over all half-chains, of which the first {@code known} are filled. */
  private final double[] lagged;

  private int known;
  private double within;
  private double between;

  SplitChains(int count, int length) {
    this.count = count;
    this.length = length;
    centred = new double[count * length];
    lagged = new double[length + LAGS_PER_PASS];
  }

  /** Takes new series, which lie one after another at the start of {@code values}. */
  SplitChains load(double[] values) {
    double[] means = new double[count];
    double squares = 0;
    double grandMean = 0;
    for (int chain = 0; chain < count; chain++) {
      int from = chain * length;
      double mean = Sums.sum(values, from, from + length) / length;
      for (int i = from; i < from + length; i++) {
        centred[i] = values[i] - mean;
      }
      squares += Sums.squaresAbout(mean, values, from, from + length);
      means[chain] = mean;
      grandMean += mean / count;
    }
    within = squares / count / (length - 1);
    between = Sums.squaresAbout(grandMean, means, 0, count) / (count - 1);
    known = 0;
    return this;
  }

  /** NaN if nothing varies, and infinite if only the half-chains' means do. */
  double rhat() {
    return Math.sqrt(between / within + (length - 1.0) / length);
  }

  /**
   * Sums pairs of autocorrelations while they stay positive, and keeps them falling (Geyer 1992).
   */
  double ess() {
    double size = (double) count * length;
    if (within == 0 && between == 0) {
      return size;
    }
    double even = 1;
    double pair = even + autocorrelation(1);
    double ceiling = pair;
    double sum = 0;
    for (int lag = 2; lag < length - 2 && pair > 0; lag += 2) {
      ceiling = Math.min(ceiling, pair);
      sum += ceiling;
      even = autocorrelation(lag);
      pair = even + autocorrelation(lag + 1);
    }
    double time = 2 * sum - 1 + (even > 0 || pair >= 0 ? even : 0);
    return size / Math.max(time, 1 / Math.log10(size));
  }

  private double autocorrelation(int lag) {
    if (lag >= known) {
      if (known < LAST_DIRECT_LAG) {
        nextLags();
      } else {
        allLags();
      }
    }
    return 1 - (within - lagged[lag] / count / length) / (within * (length - 1) / length + between);
  }

  /**
   * Eight independent sums keep the processor's multipliers busy, where one would wait on itself.
   */
  private void nextLags() {
    double[] x = centred;
    double s0 = 0, s1 = 0, s2 = 0, s3 = 0, s4 = 0, s5 = 0, s6 = 0, s7 = 0;
    int lag = known;
    Arrays.fill(lagged, lag, lag + LAGS_PER_PASS, 0);
    for (int end = length; end <= x.length; end += length) {
      int i = end - length;
      for (; i < end - lag - (LAGS_PER_PASS - 1); i++) {
        double here = x[i];
        int j = i + lag;
        s0 += here * x[j];
        s1 += here * x[j + 1];
        s2 += here * x[j + 2];
        s3 += here * x[j + 3];
        s4 += here * x[j + 4];
        s5 += here * x[j + 5];
        s6 += here * x[j + 6];
        s7 += here * x[j + 7];
      }
      for (; i < end - lag; i++) {
        for (int j = i + lag; j < end; j++) {
          lagged[j - i] += x[i] * x[j];
        }
      }
    }
    for (double sum : new double[] {s0, s1, s2, s3, s4, s5, s6, s7}) {
      lagged[known++] += sum;
    }
  }

  /** Wiener–Khinchin, with two half-chains as the real and imaginary parts of one transform. */
  private void allLags() {
    int padded = Integer.highestOneBit(2 * length - 1) * 2;
    double[][] power = new double[2][padded];
    for (int chain = 0; chain < count; chain += 2) {
      double[][] pair = new double[2][padded];
      System.arraycopy(centred, chain * length, pair[0], 0, length);
      System.arraycopy(centred, (chain + 1) * length, pair[1], 0, length);
      FastFourierTransformer.transformInPlace(
          pair, DftNormalization.STANDARD, TransformType.FORWARD);
      for (int k = 0; k < padded; k++) {
        power[0][k] += pair[0][k] * pair[0][k] + pair[1][k] * pair[1][k];
      }
    }
    FastFourierTransformer.transformInPlace(
        power, DftNormalization.STANDARD, TransformType.INVERSE);
    System.arraycopy(power[0], 0, lagged, 0, length);
    known = length;
  }
}
