package org.backwind.model.distribution;

import java.util.List;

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
}
