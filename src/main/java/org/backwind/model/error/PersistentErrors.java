package org.backwind.model.error;

import java.util.Arrays;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Vectors;

/**
 * Errors d·z + s·ε, where z is an Ornstein–Uhlenbeck process of unit variance along each series. A
 * Kalman filter factors R in O(m). With φ the correlation of one step, it carries z's mean a and
 * variance P:
 *
 * <pre>
 * P⁻ = φ²·P + 1 − φ²    F = d²·P⁻ + s²    K = d·P⁻/F    P = s²·P⁻/F
 * a⁻ = φ·a              e = r − d·a⁻      a = a⁻ + K·e
 * </pre>
 *
 * The innovations e are independent, with variances F. Arrays are indexed by step, not by row.
 */
final class PersistentErrors extends ErrorCovariance {
  private static final int STRIP = 32;

  private final int[] rowAt;
  private final int[] stepOf;
  private final double[] measurement;

  /** Regular sampling has few distinct gaps, and so needs few exponentials. */
  private final double[] gaps;

  private final int[] gapAt;
  private final double[] decay;
  private final double[] renewal;
  private final double[] decaySlope;

  private final double[] modelSd;
  private final double[] predicted;
  private final double[] precision;
  private final double[] gain;
  private final double[] means;
  private final double[] state = new double[1];
  private double logDeterminant;

  PersistentErrors(double[] measurementVariance, Timeline timeline) {
    super(measurementVariance.length, timeline);
    rowAt = timeline.order();
    stepOf = new int[size()];
    double[] gapBefore = new double[size()];
    for (int k = 0; k < size(); k++) {
      stepOf[rowAt[k]] = k;
      gapBefore[k] = k == 0 ? Double.POSITIVE_INFINITY : timeline.gap(rowAt[k - 1], rowAt[k]);
    }
    measurement = Vectors.pick(measurementVariance, rowAt);
    gaps = Arrays.stream(gapBefore).distinct().sorted().toArray();
    gapAt = Arrays.stream(gapBefore).mapToInt(gap -> Arrays.binarySearch(gaps, gap)).toArray();
    decay = new double[gaps.length];
    renewal = new double[gaps.length];
    decaySlope = new double[gaps.length];
    modelSd = new double[size()];
    predicted = new double[size()];
    precision = new double[size()];
    gain = new double[size()];
    means = new double[size() + 1];
  }

  @Override
  boolean factor(boolean newVariance, boolean newTimescale) {
    if (newTimescale) {
      for (int g = 0; g < gaps.length; g++) {
        decay[g] = Timeline.correlation(gaps[g], timescale);
        renewal[g] = decay[g] == 0 ? 1 : -Math.expm1(-2 * gaps[g] / timescale);
        decaySlope[g] = Timeline.slope(decay[g], gaps[g], timescale);
      }
    }
    // P is held as a fraction, so that no step waits for the last one's division.
    double numerator = 0;
    double denominator = 1;
    for (int k = 0; k < rowAt.length; k++) {
      double phi = decay[gapAt[k]];
      double variance = modelVariance[rowAt[k]];
      double unit = 1 / (variance + measurement[k]);
      double ahead = phi * phi * numerator + renewal[gapAt[k]] * denominator;
      double next = variance * unit * ahead + measurement[k] * unit * denominator;
      modelSd[k] = variance;
      predicted[k] = ahead / denominator;
      numerator = measurement[k] * unit * ahead;
      denominator = next;
      if (next < 1e-100) {
        numerator /= next;
        denominator = 1;
      }
    }
    for (int k = 0; k < rowAt.length; k++) {
      precision[k] = 1 / (modelSd[k] * predicted[k] + measurement[k]);
    }
    for (int k = 0; k < rowAt.length; k++) {
      modelSd[k] = Math.sqrt(modelSd[k]);
      gain[k] = modelSd[k] * predicted[k] * precision[k];
    }
    logDeterminant = -Vectors.sumOfLogs(precision);
    return Double.isFinite(logDeterminant);
  }

  @Override
  public double logDeterminant() {
    return logDeterminant;
  }

  @Override
  double measurement(int i, int j) {
    return i == j ? measurement[stepOf[i]] : 0;
  }

  @Override
  public double innovationSd(int i) {
    return 1 / Math.sqrt(precision[stepOf[i]]);
  }

  @Override
  public void whiten(double[] x) {
    filter(x, state);
  }

  @Override
  public void whiten(Matrix x) {
    byStrips(x, false);
  }

  @Override
  public void solve(double[] x) {
    filter(x, state);
    smooth(x, state);
  }

  @Override
  public void solve(Matrix x) {
    byStrips(x, true);
  }

  @Override
  public void colour(double[] x) {
    double mean = 0;
    for (int k = 0; k < rowAt.length; k++) {
      double innovation = x[rowAt[k]] / Math.sqrt(precision[k]);
      mean *= decay[gapAt[k]];
      x[rowAt[k]] = innovation + modelSd[k] * mean;
      mean += gain[k] * innovation;
    }
  }

  /** The disturbance smoother's recursion, where {@code later} is the information about a. */
  @Override
  public double[] inverseDiagonal() {
    double[] diagonal = new double[size()];
    double later = 0;
    for (int k = size() - 1; k >= 0; k--) {
      diagonal[rowAt[k]] = precision[k] + gain[k] * gain[k] * later;
      double kept = measurement[k] * precision[k];
      double phi = decay[gapAt[k]];
      later = phi * phi * (modelSd[k] * modelSd[k] * precision[k] + kept * kept * later);
    }
    return diagonal;
  }

  /** Leaves in {@code means[k]} the mean a before step k. */
  @Override
  public double misfit(double[] residual) {
    double misfit = 0;
    double mean = 0;
    for (int k = 0; k < rowAt.length; k++) {
      double phi = decay[gapAt[k]];
      double r = residual[rowAt[k]];
      double innovation = r - modelSd[k] * phi * mean;
      misfit += innovation * innovation * precision[k];
      // 1 − K·d = s²/F, and in this form a step waits on the last for one product only.
      mean = phi * measurement[k] * precision[k] * mean + gain[k] * r;
      means[k + 1] = mean;
    }
    return misfit;
  }

  /** The filter in reverse, for the terms −½(log F + weight·e²/F). */
  @Override
  double differentiate(double[] residual, double weight, Gradient gradient) {
    double misfit = misfit(residual);
    double byMean = 0;
    double byFiltered = 0;
    double byTimescale = 0;
    for (int k = rowAt.length - 1; k >= 0; k--) {
      double phi = decay[gapAt[k]];
      double d = modelSd[k];
      double p = predicted[k];
      double inverse = precision[k];
      double kept = measurement[k] * inverse;
      double mean = phi * means[k];
      double e = residual[rowAt[k]] - d * mean;
      double byInnovation = byMean * gain[k] - weight * e * inverse;
      double byGain = byMean * e;
      double byF =
          inverse
              * (0.5 * (weight * e * e * inverse - 1) - byGain * gain[k] - byFiltered * p * kept);
      double pull = weight * e * inverse;
      double byP =
          byFiltered * (kept * kept) + d * inverse * (byGain * kept + 0.5 * d * (pull * e - 1));
      double byPredictedMean = byMean * kept + pull * d;
      double bySd = byGain * p * inverse + 2 * byF * d * p - byInnovation * mean;
      double before = k == 0 ? 0 : predicted[k - 1] * measurement[k - 1] * precision[k - 1];
      double byPhi = 2 * byP * phi * (before - 1) + byPredictedMean * means[k];
      gradient.byResidual[rowAt[k]] = byInnovation;
      gradient.byModelVariance[rowAt[k]] = d == 0 ? 0 : 0.5 * bySd / d;
      byTimescale += byPhi * decaySlope[gapAt[k]];
      byMean = byPredictedMean * phi;
      byFiltered = byP * (phi * phi);
    }
    gradient.byTimescale = byTimescale;
    return misfit;
  }

  private void byStrips(Matrix x, boolean solve) {
    Parallel.forRanges(
        x.columns(),
        STRIP,
        (from, to) -> {
          Matrix strip = x.columns(from, to);
          double[] values = strip.toArray();
          double[] mean = new double[to - from];
          filter(values, mean);
          if (solve) {
            smooth(values, mean);
          }
          strip.write(0, size(), values);
        });
  }

  /** x ← L⁻¹·x, where x holds, row after row, one column for each element of {@code mean}. */
  private void filter(double[] x, double[] mean) {
    Arrays.fill(mean, 0);
    for (int k = 0; k < rowAt.length; k++) {
      double phi = decay[gapAt[k]];
      double scale = Math.sqrt(precision[k]);
      for (int j = 0, at = rowAt[k] * mean.length; j < mean.length; j++, at++) {
        double innovation = x[at] - modelSd[k] * phi * mean[j];
        mean[j] = phi * mean[j] + gain[k] * innovation;
        x[at] = innovation * scale;
      }
    }
  }

  /** x ← L⁻ᵀ·x, the adjoint of {@link #filter}. */
  private void smooth(double[] x, double[] byMean) {
    Arrays.fill(byMean, 0);
    for (int k = rowAt.length - 1; k >= 0; k--) {
      double phi = decay[gapAt[k]];
      double scale = Math.sqrt(precision[k]);
      for (int j = 0, at = rowAt[k] * byMean.length; j < byMean.length; j++, at++) {
        x[at] = x[at] * scale + gain[k] * byMean[j];
        byMean[j] = phi * (byMean[j] - modelSd[k] * x[at]);
      }
    }
  }
}
