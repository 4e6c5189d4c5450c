package org.backwind.model.density;

import java.util.Map;
import org.backwind.model.Variable;

/**
 * What is known of the posterior when its coordinates are chosen. It changes how fast the sampler
 * mixes and never what it converges to. Each map is by variable, and may lack any.
 *
 * @param typical a value near the posterior's centre
 * @param spread the posterior sd, for flat variables, whose priors give no scale
 * @param dataSd the sd that the observations alone would give each element, the others being known
 * @param pull the precision of each element, or of its log, from everything but its own prior
 * @param straight whether every link is a line, so that a step means the same everywhere
 */
public record Tuning(
    Map<String, double[]> typical,
    Map<String, double[]> spread,
    Map<String, double[]> dataSd,
    Map<String, double[]> pull,
    boolean straight) {
  public static final Tuning NONE = new Tuning(Map.of(), Map.of(), Map.of(), Map.of(), false);

  public Tuning recentred(Map<String, double[]> newTypical, Map<String, double[]> newPull) {
    return new Tuning(newTypical, spread, dataSd, newPull, straight);
  }

  public Tuning straightened() {
    return new Tuning(typical, spread, dataSd, pull, true);
  }

  static double lookUp(
      Map<String, double[]> values, Variable variable, int element, double otherwise) {
    double[] known = values.get(variable.name());
    return known == null || Double.isNaN(known[element]) ? otherwise : known[element];
  }
}
