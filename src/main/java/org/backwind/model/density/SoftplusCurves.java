package org.backwind.model.density;

import java.util.Arrays;
import java.util.function.ToDoubleFunction;
import org.backwind.linalg.Vectors;

/**
 * Links to log softplus, for where only gradients are wanted. They differ only in their offsets and
 * stretches, so one table serves them all. It stays in the cache, and reaches as far as the parents
 * can move their children.
 */
final class SoftplusCurves implements Curves {
  private static final Splines TABLE =
      Splines.shared(new Link(Link.Shape.LOG_SOFTPLUS, 0, 1, 0, 0, 1), -128, 0.25, 1024);

  private final double[] origins;
  private final double[] shifts;
  private final double[] stretches;

  SoftplusCurves(Link[] links) {
    origins = each(links, Link::origin);
    shifts = each(links, Link::shift);
    stretches = each(links, Link::stretch);
  }

  private static double[] each(Link[] links, ToDoubleFunction<Link> part) {
    return Arrays.stream(links).mapToDouble(part).toArray();
  }

  @Override
  public void at(double[] u, double[] x, double[] slopes, double[] bends) {
    for (int i = 0; i < slopes.length; i++) {
      x[i] = shifts[i] + stretches[i] * u[i];
    }
    TABLE.at(x, x, slopes, bends);
    Vectors.addScaled(1, origins, x);
    for (int i = 0; i < slopes.length; i++) {
      slopes[i] *= stretches[i];
      bends[i] *= stretches[i];
    }
  }

  @Override
  public boolean rough() {
    return true;
  }
}
