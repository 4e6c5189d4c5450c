package org.backwind.inference.summary;

import org.backwind.model.expression.Expression;

/** What a posterior says about single observations, and about a fit to other rows. */
sealed interface Rows permits ExactRows, SampledRows {
  /** The most values in an array of draws × rows. */
  int MOST_VALUES = 1 << 23;

  int LEAST_DRAWS = 400;
  int MOST_DRAWS = 4000;

  /**
   * Each fitted row's log density given all the others; NaN for the other rows.
   *
   * @param paretoK NaN if exact
   */
  record PointScores(double[] logDensity, double[] paretoK, int unreliable, Method method) {}

  /**
   * The posterior from other rows.
   *
   * @param moments NaN if unreliable
   */
  record Refit(Moments moments, Method method, double paretoK) {}

  /**
   * For either engine.
   *
   * @param draws about how many draws of a sampled posterior to use
   */
  static Rows of(Marginals marginals, Fit fit, int draws) {
    return marginals instanceof ExactMarginals exact
        ? new ExactRows(exact, fit)
        : new SampledRows(marginals, fit.observations(), draws);
  }

  /** With as many draws as memory allows. */
  static Rows of(Marginals marginals, Fit fit) {
    return of(marginals, fit, draws(fit.observations().rows()));
  }

  static int draws(int rows) {
    return Math.max(LEAST_DRAWS, Math.min(MOST_DRAWS, MOST_VALUES / Math.max(1, rows)));
  }

  Predictive predictive();

  PointScores leaveOneOut();

  /** The log predictive density of a row that was not fitted. */
  double logDensity(int row);

  /** An expression's posterior, had just these rows been used. */
  Refit using(boolean[] use, Expression expression);
}
