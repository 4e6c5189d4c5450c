package org.backwind.inference.analytic;

import java.util.Arrays;
import org.backwind.linalg.Vectors;
import org.backwind.model.ModelError;
import org.backwind.model.ModelException;
import org.backwind.model.Observations;
import org.backwind.model.PerRow;
import org.backwind.model.error.ErrorCovariance;

/** The error covariance of observations whose error model has no unknowns. */
public final class KnownErrors {
  private KnownErrors() {}

  static double weight(Observations observations) {
    return StatePrior.known(observations.errors().weight(), 0);
  }

  /** R for some rows, before the weight. */
  public static ErrorCovariance of(Observations observations, int[] rows) {
    ModelError modelError = observations.errors().modelError();
    boolean persistent = modelError != null && modelError.persistence() != null;
    double[] variance = modelVariance(observations, observations.values());
    ErrorCovariance errors = ErrorCovariance.of(observations, rows);
    double[] picked = Vectors.pick(variance, rows);
    if (!errors.update(picked, timescale(observations))) {
      throw singular(observations, rows, variance, persistent);
    }
    return errors;
  }

  static double timescale(Observations observations) {
    ModelError modelError = observations.errors().modelError();
    return modelError == null || modelError.persistence() == null
        ? Double.NaN
        : StatePrior.known(modelError.persistence().timescale(), 0);
  }

  /** Every row's model error variance. An observed scale is the signal in the given values. */
  static double[] modelVariance(Observations observations, double[] values) {
    double[] variance = new double[observations.rows()];
    ModelError modelError = observations.errors().modelError();
    if (modelError != null) {
      double[] background =
          modelError.scale() == ModelError.Scale.CONSTANT ? null : background(observations);
      for (int i = 0; i < variance.length; i++) {
        double sigma = StatePrior.known(modelError.sd().source(), modelError.sd().element(i));
        double scale = background == null ? 1 : values[i] - background[i];
        variance[i] = modelError.variance(i, sigma * scale, observations.errors().sd()[i]);
      }
    }
    return variance;
  }

  /** What is modelled apart from the signal: offset − Σ sensitivity · origin. */
  private static double[] background(Observations observations) {
    double[] background = new double[observations.rows()];
    PerRow offset = observations.offset();
    Arrays.setAll(background, i -> StatePrior.known(offset.source(), offset.element(i)));
    for (Observations.Term term : observations.terms()) {
      if (term.origin() != null) {
        double[] atOrigin =
            Design.of(term.sensitivity(), new double[background.length]).at(term.origin());
        Arrays.setAll(background, i -> background[i] - atOrigin[i]);
      }
    }
    return background;
  }

  private static ModelException singular(
      Observations observations, int[] rows, double[] variance, boolean persistent) {
    double[] sd = observations.errors().sd();
    for (int i : rows) {
      double total = sd[i] * sd[i] + variance[i];
      if (!(total >= Double.MIN_NORMAL && Double.isFinite(total))) {
        return new ModelException(
            "/observations",
            "the error variance of row %d is %s; it must be positive and finite"
                .formatted(i, total));
      }
    }
    return persistent && observations.errors().covariance() == null
        ? new ModelException(
            "/modelError/timescale",
            "rows of one series that share a time and have no measurement error would have to be"
                + " equal; give observations.sd, or average those rows")
        : new ModelException(
            "/observations/covariance",
            "the error covariance of the rows in use is not positive definite");
  }
}
