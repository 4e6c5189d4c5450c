package org.backwind.model.density;

import java.util.Arrays;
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

  /** For each interval: the coefficients of x, a cubic, and then of the bend, a quadratic. */
  private static final int ENTRIES = 7;

  /** The longest interval, in the prior's sds and in the knees of a link. */
  private static final double LONGEST = 0.5;

  private static final double LONGEST_BENT = 0.75;

  private final Link[] links;
  private final ScalarFunction prior;
  private final List<double[]> parameters;
  private final int intervals;
  private final double[] starts;
  private final double[] perInterval;

  /** By interval and then by link, so that the central intervals lie together in the cache. */
  private final double[] table;

  private Splines(Link[] links, Prior folded, double[] starts, double[] lengths, int intervals) {
    this.links = links;
    this.starts = starts;
    this.intervals = intervals;
    prior = folded.family().logDensity();
    parameters = folded.parameters().stream().map(p -> Expressions.evaluate(p, Map.of())).toList();
    perInterval = Arrays.stream(lengths).map(length -> 1 / length).toArray();
    table = new double[links.length * intervals * ENTRIES];
    for (int i = 0; i < links.length; i++) {
      double interval = lengths[i];
      Exact from = exact(i, starts[i]);
      for (int k = 0; k < intervals; k++) {
        Exact to = exact(i, starts[i] + (k + 1) * interval);
        double[] x = hermite(to.x - from.x, from.slope * interval, to.slope * interval);
        double[] log =
            hermite((to.logDensity() - from.logDensity()) / interval, from.bend, to.bend);
        double[] entries = {from.x, x[0], x[1], x[2], log[0], 2 * log[1], 3 * log[2]};
        System.arraycopy(entries, 0, table, (k * links.length + i) * ENTRIES, ENTRIES);
        from = to;
      }
    }
  }

  /** With the posterior's centre and sd in each coordinate. */
  static Splines about(Link[] links, Prior folded, double[] centre, double[] sd) {
    double[] starts = new double[links.length];
    double[] lengths = new double[links.length];
    for (int i = 0; i < links.length; i++) {
      lengths[i] = Math.min(LONGEST, sd[i]);
      if (links[i].shape() != Link.Shape.LINE) {
        lengths[i] = Math.min(lengths[i], LONGEST_BENT / links[i].stretch());
      }
      starts[i] = centre[i] - lengths[i] * INTERVALS / 2;
    }
    return new Splines(links, folded, starts, lengths, INTERVALS);
  }

  /** One link for any number of elements. */
  static Splines shared(Link link, double start, double length, int intervals) {
    return new Splines(
        new Link[] {link}, Focus.NO_PRIOR, new double[] {start}, new double[] {length}, intervals);
  }

  /** The coefficients of t, t² and t³ in the cubic on [0, 1] with this rise and these slopes. */
  private static double[] hermite(double rise, double first, double last) {
    double cubic = first + last - 2 * rise;
    return new double[] {first, rise - first - cubic, cubic};
  }

  @Override
  public void at(double[] u, double[] x, double[] slopes, double[] bends) {
    int stride = links.length == 1 ? 0 : 1;
    for (int i = 0; i < slopes.length; i++) {
      int link = i * stride;
      double place = (u[i] - starts[link]) * perInterval[link];
      double value = 0;
      double slope = 0;
      double bend = Double.NaN;
      if (place >= 0 && place < intervals) {
        int interval = (int) place;
        double t = place - interval;
        int at = (interval * links.length + link) * ENTRIES;
        double third = t * table[at + 3];
        double second = t * (table[at + 2] + third);
        value = table[at] + t * (table[at + 1] + second);
        slope = (table[at + 1] + 2 * second + t * third) * perInterval[link];
        bend = table[at + 4] + t * (table[at + 5] + t * table[at + 6]);
      }
      if (!Double.isFinite(bend)) {
        Exact exact = exact(link, u[i]);
        value = exact.x;
        slope = exact.slope;
        bend = exact.bend;
      }
      // Stored last, or the JIT would read the table again after each store.
      x[i] = value;
      slopes[i] = slope;
      bends[i] = bend;
    }
  }

  @Override
  public boolean rough() {
    return true;
  }

  private record Exact(double x, double slope, double logPrior, double bend) {
    double logDensity() {
      return logPrior + Math.log(Math.abs(slope));
    }
  }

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
