package org.backwind.model.density;

import org.backwind.linalg.Vectors;
import org.backwind.model.Prior;
import org.backwind.model.distribution.Family;

/**
 * The posterior's centre and sd in each coordinate, about which links can be tabulated.
 *
 * @param rounds whether the root of a prior's correlation may be rounded too
 */
record Focus(double[] centre, double[] sd, boolean rounds) {
  static final Prior NO_PRIOR = Prior.of(Family.FLAT);

  Curves curves(Link[] links, Prior folded, int[] coordinates) {
    if (links[0].shape() == Link.Shape.LOG_SOFTPLUS) {
      return new SoftplusCurves(links);
    }
    return Splines.about(
        links, folded, Vectors.pick(centre, coordinates), Vectors.pick(sd, coordinates));
  }
}
