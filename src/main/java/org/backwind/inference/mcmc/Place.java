package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.List;
import org.backwind.linalg.Vectors;
import org.backwind.model.density.JointDensity;

/** A point, in one density's coordinates. */
record Place(JointDensity density, double[] position) {
  private static final int MOST_CENTRINGS = 12;

  /** A step of the parents, in their priors' sds, that the chains can make up for. */
  private static final double SETTLED = 0.1;

  Place in(JointDensity other) {
    return new Place(other, Points.move(density, other, List.of(position)).get(0));
  }

  /** In coordinates that are centred on it. */
  Place recentred() {
    return density.follows() || !density.whitened().isEmpty()
        ? in(Centring.about(density, List.of(position)))
        : this;
  }

  /**
   * The joint mode of a hierarchy lies in a funnel's neck. With coordinates that are centred anew
   * before each short climb, the parents go to the mode of their marginal instead, as in EM.
   */
  Place settled(Clock clock) {
    Place place = this;
    int[] parents = density.parents(true).stream().toArray();
    double[] last = new double[parents.length];
    double damping = 1;
    for (int round = 0; density.follows() && round < MOST_CENTRINGS && !clock.expired(); round++) {
      place = place.recentred();
      JointDensity centred = place.density;
      ModeSearch search = new ModeSearch(centred, centred.parents(false), clock);
      double[] step = Vectors.difference(search.nudge(place.position), place.position);
      // Each climb overshoots, since the coordinates suit only where it starts.
      damping /= Vectors.dot(Vectors.pick(step, parents), last) < 0 ? 2 : 1;
      Vectors.scale(damping, step);
      Vectors.addScaled(1, step, place.position);
      last = Vectors.pick(step, parents);
      if (Arrays.stream(last).allMatch(moved -> Math.abs(moved) < SETTLED)) {
        break;
      }
    }
    return place;
  }
}
