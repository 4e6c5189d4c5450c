package org.backwind.model.error;

import java.util.Arrays;
import org.backwind.linalg.Matrix;
import org.backwind.model.ErrorModel;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.backwind.model.distribution.StandardNormal;
import org.jspecify.annotations.Nullable;

/**
 * R = measurement error + model error for some rows of the observations, before any weight, with a
 * factor R = L·Lᵀ that is triangular in some order of the rows. Every vector has one element for
 * each of those rows, and is changed in place. An instance belongs to one thread, and must be
 * updated before use.
 */
public abstract sealed class ErrorCovariance
    permits IndependentErrors, PersistentErrors, DenseErrors {
  /** The derivatives of a log density. */
  public static final class Gradient {
    public final double[] byResidual;

    /** Zero for a persistent model error of zero, where its sd has a kink. */
    public final double[] byModelVariance;

    public double byTimescale;
    public double byWeight;

    public Gradient(int size) {
      byResidual = new double[size];
      byModelVariance = new double[size];
    }
  }

  /** Receives an element of a matrix. */
  @FunctionalInterface
  public interface EntryVisitor {
    void visit(int i, int j, double value);
  }

  /** Gives the elements of a matrix. */
  @FunctionalInterface
  public interface Entries {
    double at(int i, int j);
  }

  private final int size;
  private final @Nullable Timeline timeline;
  final double[] modelVariance;
  double timescale = Double.NaN;

  ErrorCovariance(int size, @Nullable Timeline timeline) {
    this.size = size;
    this.timeline = timeline;
    modelVariance = new double[size];
  }

  /** The cheapest form for the given rows, none of which may have an infinite sd. */
  public static ErrorCovariance of(Observations observations, int[] rows) {
    ErrorModel errors = observations.errors();
    ModelError modelError = errors.modelError();
    Timeline timeline =
        modelError == null || modelError.persistence() == null
            ? null
            : new Timeline(modelError.persistence(), rows);
    if (errors.covariance() != null) {
      return new DenseErrors(errors.covariance(), rows, modelError != null, timeline);
    }
    double[] variance =
        Arrays.stream(rows).mapToDouble(i -> errors.sd()[i] * errors.sd()[i]).toArray();
    return timeline == null
        ? new IndependentErrors(variance)
        : new PersistentErrors(variance, timeline);
  }

  /** Independent errors with known variances, ready for use. */
  public static ErrorCovariance diagonal(double[] variance) {
    ErrorCovariance errors = new IndependentErrors(variance);
    errors.update(new double[variance.length], Double.NaN);
    return errors;
  }

  public final int size() {
    return size;
  }

  /** Whether R is diagonal. */
  public final boolean independent() {
    return this instanceof IndependentErrors;
  }

  /**
   * Sets each row's model error variance, and the timescale in hours if model errors persist.
   *
   * @return false if R is not positive definite; nothing else may then be used
   */
  public final boolean update(double[] variance, double timescaleHours) {
    if (timeline != null && !(timescaleHours > 0)) {
      return false;
    }
    boolean newTimescale = timeline != null && timescaleHours != timescale;
    boolean newVariance = !Arrays.equals(modelVariance, 0, size, variance, 0, size);
    System.arraycopy(variance, 0, modelVariance, 0, size);
    timescale = timescaleHours;
    return factor(newVariance, newTimescale);
  }

  abstract boolean factor(boolean newVariance, boolean newTimescale);

  /** log det R. */
  public abstract double logDeterminant();

  /** R[i, j]. */
  public final double covariance(int i, int j) {
    return measurement(i, j) + modelCovariance(i, j);
  }

  abstract double measurement(int i, int j);

  private double modelCovariance(int i, int j) {
    if (i == j || timeline == null) {
      return i == j ? modelVariance[i] : 0;
    }
    double correlation = Timeline.correlation(timeline.gap(i, j), timescale);
    return correlation == 0
        ? 0
        : Math.sqrt(modelVariance[i]) * Math.sqrt(modelVariance[j]) * correlation;
  }

  /** Visits the lower triangle of R, but for what is known to be zero. */
  public final void forEachEntry(EntryVisitor visitor) {
    for (int i = 0; i < size; i++) {
      for (int j = independent() ? i : 0; j <= i; j++) {
        visitor.visit(i, j, covariance(i, j));
      }
    }
  }

  /** Sets the derivatives by the model variances and the timescale, from a symmetric one by R. */
  public final void chain(Entries byCovariance, Gradient gradient) {
    gradient.byTimescale = 0;
    for (int i = 0; i < size; i++) {
      gradient.byModelVariance[i] = byCovariance.at(i, i);
      for (int j = 0; timeline != null && j < i; j++) {
        double covariance = modelCovariance(i, j);
        if (covariance != 0) {
          double byLog = byCovariance.at(i, j) * covariance;
          gradient.byModelVariance[i] += byLog / modelVariance[i];
          gradient.byModelVariance[j] += byLog / modelVariance[j];
          gradient.byTimescale += 2 * Timeline.slope(byLog, timeline.gap(i, j), timescale);
        }
      }
    }
  }

  /** L[i, i]: the sd of a row's error given the errors before it. */
  public abstract double innovationSd(int i);

  /** x ← L⁻¹·x. */
  public abstract void whiten(double[] x);

  /** x ← L⁻¹·x, for a matrix with one row for each row of R. */
  public abstract void whiten(Matrix x);

  /** x ← R⁻¹·x. */
  public abstract void solve(double[] x);

  /** x ← R⁻¹·x, for a matrix with one row for each row of R. */
  public abstract void solve(Matrix x);

  /** x ← L·x, which turns standard normal noise into errors. */
  public abstract void colour(double[] x);

  /** The diagonal of R⁻¹: the precision of each error given all the others. */
  public abstract double[] inverseDiagonal();

  /** log N(residual; 0, R / weight). */
  public final double logDensity(double[] residual, double weight) {
    return logDensity(misfit(residual), weight);
  }

  /** log N(residual; 0, R / weight), whose derivatives overwrite {@code gradient}. */
  public final double logDensity(double[] residual, double weight, Gradient gradient) {
    double misfit = differentiate(residual, weight, gradient);
    gradient.byWeight = 0.5 * (size / weight - misfit);
    return logDensity(misfit, weight);
  }

  /** rᵀ·R⁻¹·r. */
  public abstract double misfit(double[] residual);

  /** Fills in all derivatives but that by the weight, and returns the misfit. */
  abstract double differentiate(double[] residual, double weight, Gradient gradient);

  private double logDensity(double misfit, double weight) {
    return 0.5 * (size * Math.log(weight) - logDeterminant() - weight * misfit)
        - size * StandardNormal.LOG_ROOT_TWO_PI;
  }
}
