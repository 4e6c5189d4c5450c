package org.backwind.model.density;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.distribution.Marginal;
import org.backwind.model.expression.Expressions;

/**
 * Chooses the link of each element of a variable, so that its coordinate is about N(0, 1) a priori.
 */
final class Links {
  /** The knee, in units of the data's sd, and for a lognormal of that over the prior's log sd. */
  private static final double KNEE = 0.8;

  private static final double LOGNORMAL_KNEE = 1.6;

  private static final double[] ONE_SD = {0.158655, 0.5, 0.841345};

  /** Their upper tails fall too fast in log space, so the link turns linear within the prior. */
  private static final Set<Family> LIGHT_TAILS =
      Set.of(Family.NORMAL, Family.EXPONENTIAL, Family.GAMMA);

  private Links() {}

  /**
   * @param parents a typical value of each variable that the prior uses
   * @param level whether the variable is the level of an inequality, which the posterior hugs
   */
  static Link[] of(
      Variable variable,
      double[] lower,
      double[] upper,
      Map<String, double[]> parents,
      Tuning tuning,
      boolean level) {
    Family family = variable.prior().family();
    List<double[]> parameters =
        variable.prior().parameters().stream().map(p -> Expressions.evaluate(p, parents)).toList();
    Link[] links = new Link[variable.size()];
    double[] previous = {};
    double[] typical = {};
    for (int i = 0; i < links.length; i++) {
      int element = i;
      double[] own = parameters.stream().mapToDouble(p -> p[p.length == 1 ? 0 : element]).toArray();
      if (family == Family.FLAT) {
        typical = flat(variable, i, lower[i], upper[i], tuning);
      } else if (!Arrays.equals(own, previous)
          || lower[i] != lower[i - 1]
          || upper[i] != upper[i - 1]) {
        typical =
            Arrays.stream(ONE_SD)
                .map(Marginal.of(family, own, lower[i], upper[i])::quantile)
                .toArray();
        previous = own;
      }
      if (!Double.isFinite(typical[2] - typical[0])) {
        // The parents' typical values may give invalid parameters although others do not.
        typical = flat(variable, i, lower[i], upper[i], tuning);
      }
      double halfRange = (typical[2] - typical[0]) / 2;
      double knee = Tuning.lookUp(tuning.dataSd(), variable, i, Double.POSITIVE_INFINITY);
      if (family == Family.LOGNORMAL) {
        knee = lognormalKnee(knee, own[1]);
      } else {
        knee =
            Math.min(
                KNEE * knee,
                level || LIGHT_TAILS.contains(family) ? halfRange : Double.POSITIVE_INFINITY);
      }
      if (!(knee > 0)) {
        knee = Double.POSITIVE_INFINITY;
      }
      links[i] =
          tuning.straight()
              ? Link.through(
                  typical,
                  Double.NEGATIVE_INFINITY,
                  Double.POSITIVE_INFINITY,
                  knee,
                  Double.POSITIVE_INFINITY)
              : Link.through(typical, lower[i], upper[i], knee, degreesOfFreedom(family, own));
    }
    return links;
  }

  static double lognormalKnee(double dataSd, double logSd) {
    return dataSd * (LOGNORMAL_KNEE / Math.abs(logSd));
  }

  private static double degreesOfFreedom(Family family, double[] parameters) {
    return family == Family.CAUCHY
        ? 1
        : family == Family.STUDENT_T && parameters[2] > 0
            ? parameters[2]
            : Double.POSITIVE_INFINITY;
  }

  private static double[] flat(
      Variable variable, int i, double lower, double upper, Tuning tuning) {
    double spread = Math.min(Tuning.lookUp(tuning.spread(), variable, i, 1), (upper - lower) / 4);
    double middle = Tuning.lookUp(tuning.typical(), variable, i, 0);
    if (!(lower < middle && middle < upper)) {
      middle = middle <= lower ? lower + spread : upper - spread;
    }
    return new double[] {
      Math.max(middle - spread, (lower + middle) / 2),
      middle,
      Math.min(middle + spread, (upper + middle) / 2)
    };
  }
}
