package org.backwind.model.density;

import java.util.List;
import java.util.Map;
import org.backwind.model.Prior;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.ScalarFunction;

/**
 * Links as cubic Hermite splines about the posterior's centre, for where only gradients are wanted.
 * They cost a tenth of the logarithms and exponentials, and give way to those beyond the table. A
 * prior with known parameters can be folded in: the bends are then the derivatives of each
 * coordinate's whole log density.
 */
final class Splines implements Curves {
  private static final int INTERVALS = 48;

  /** At each node: x, its slope, the log density, and its slope, each slope for one interval. */
  private static final int ENTRIES = 4;

  /** The longest interval, in the prior's sds and in the knees of a link. */
  private static final double LONGEST = 0.5;

  private static final double LONGEST_BENT = 0.75;

  private final Link[] links;
  private final ScalarFunction prior;
  private final List<double[]> parameters;
  private final double[] starts;
  private final double[] perInterval;
  private final double[] nodes;

  /** With the posterior's centre and sd in each coordinate. */
  Splines(Link[] links, Prior folded, double[] centre, double[] sd) {
    this.links = links;
    prior = folded.family().logDensity();
    parameters = folded.parameters().stream().map(p -> Expressions.evaluate(p, Map.of())).toList();
    starts = new double[links.length];
    perInterval = new double[links.length];
    nodes = new double[links.length * (INTERVALS + 1) * ENTRIES];
    for (int i = 0; i < links.length; i++) {
      double interval = Math.min(LONGEST, sd[i]);
      if (links[i].shape() != Link.Shape.LINE) {
        interval = Math.min(interval, LONGEST_BENT / links[i].stretch());
      }
      starts[i] = centre[i] - interval * INTERVALS / 2;
      perInterval[i] = 1 / interval;
      for (int node = 0; node <= INTERVALS; node++) {
        Exact exact = exact(i, starts[i] + node * interval);
        int at = (i * (INTERVALS + 1) + node) * ENTRIES;
        nodes[at] = exact.x;
        nodes[at + 1] = exact.slope * interval;
        nodes[at + 2] = exact.logPrior + Math.log(Math.abs(exact.slope));
        nodes[at + 3] = exact.bend * interval;
      }
    }
  }

  @Override
  public void at(double[] u, double[] x, double[] slopes, double[] bends) {
    for (int i = 0; i < links.length; i++) {
      double place = (u[i] - starts[i]) * perInterval[i];
      double value = 0;
      double slope = 0;
      double bend = Double.NaN;
      if (place >= 0 && place < INTERVALS) {
        int interval = (int) place;
        double t = place - interval;
        int at = (i * (INTERVALS + 1) + interval) * ENTRIES;
        value = value(at, t);
        slope = slope(at, t) * perInterval[i];
        bend = slope(at + 2, t) * perInterval[i];
      }
      if (!Double.isFinite(bend)) {
        Exact exact = exact(i, u[i]);
        value = exact.x;
        slope = exact.slope;
        bend = exact.bend;
      }
      // Stored last, or the JIT would read the nodes again after each store.
      x[i] = value;
      slopes[i] = slope;
      bends[i] = bend;
    }
  }

  @Override
  public boolean rough() {
    return true;
  }

  private double value(int at, double t) {
    double slope = nodes[at + 1];
    double rise = nodes[at + ENTRIES] - nodes[at];
    double cubic = slope + nodes[at + ENTRIES + 1] - 2 * rise;
    return nodes[at] + t * (slope + t * (rise - slope - cubic + t * cubic));
  }

  private double slope(int at, double t) {
    double slope = nodes[at + 1];
    double rise = nodes[at + ENTRIES] - nodes[at];
    double cubic = slope + nodes[at + ENTRIES + 1] - 2 * rise;
    return slope + t * (2 * (rise - slope - cubic) + 3 * t * cubic);
  }

  private record Exact(double x, double slope, double logPrior, double bend) {}

  private Exact exact(int element, double u) {
    double[] derivatives = new double[2];
    double[] arguments = new double[1 + parameters.size()];
    double[] partials = new double[arguments.length];
    arguments[0] = links[element].value(u, derivatives);
    for (int k = 1; k < arguments.length; k++) {
      double[] parameter = parameters.get(k - 1);
      arguments[k] = parameter[parameter.length == 1 ? 0 : element];
    }
    double logPrior = prior.apply(element, arguments, partials);
    return new Exact(
        arguments[0], derivatives[0], logPrior, partials[0] * derivatives[0] + derivatives[1]);
  }
}
