package org.backwind.model.distribution;

import java.util.List;
import org.backwind.model.expression.ScalarFunction;

/** The distributions, each with its name in a job and its parameters in order. */
public enum Family {
  FLAT("flat"),
  NORMAL("normal", "mean", "sd"),
  LOGNORMAL("lognormal", "logMean", "logSd"),
  UNIFORM("uniform", "lower", "upper"),
  EXPONENTIAL("exponential", "mean"),
  GAMMA("gamma", "shape", "rate"),
  INVERSE_GAMMA("inverseGamma", "shape", "scale"),
  BETA("beta", "alpha", "beta"),
  STUDENT_T("studentT", "location", "scale", "degreesOfFreedom"),
  CAUCHY("cauchy", "location", "scale"),
  /** Its one parameter is the whole vector of probabilities, which every element shares. */
  CATEGORICAL("categorical", "probabilities");

  private final String jobName;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> parameters;

  Family(String jobName, String... parameters) {
    this.jobName = jobName;
    this.parameters = List.of(parameters);
  }

  public String jobName() {
    return jobName;
  }

  public List<String> parameters() {
    return parameters;
  }

  /**
   * The normalised log density of (x, parameters…), where a categorical takes one argument for each
   * probability. It is −∞, with zero partials, outside the support or if a parameter is invalid.
   */
  public ScalarFunction logDensity() {
    return switch (this) {
      case FLAT -> LogDensities::flat;
      case NORMAL -> LogDensities::normal;
      case LOGNORMAL -> LogDensities::lognormal;
      case UNIFORM -> LogDensities::uniform;
      case EXPONENTIAL -> LogDensities::exponential;
      case GAMMA -> LogDensities::gamma;
      case INVERSE_GAMMA -> LogDensities::inverseGamma;
      case BETA -> LogDensities::beta;
      case STUDENT_T -> LogDensities::studentT;
      case CAUCHY -> LogDensities::cauchy;
      case CATEGORICAL -> LogDensities::categorical;
    };
  }

  /**
   * The log probability between the bounds, of (lower, upper, parameters…): the normaliser of a
   * truncation. Bounds may be infinite. A flat prior's is the log of its width, or 0 if it has
   * none.
   */
  public ScalarFunction logMass() {
    return new LogMass(this);
  }

  /** The least value whatever the parameters, so −∞ for a uniform. */
  public double supportLower() {
    return switch (this) {
      case LOGNORMAL, EXPONENTIAL, GAMMA, INVERSE_GAMMA, BETA, CATEGORICAL -> 0;
      default -> Double.NEGATIVE_INFINITY;
    };
  }

  /** The greatest value whatever the parameters, so +∞ for a uniform. */
  public double supportUpper() {
    return this == BETA ? 1 : Double.POSITIVE_INFINITY;
  }
}
