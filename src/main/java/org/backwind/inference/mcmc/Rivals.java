package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** The modes that are worth chains of their own. It closes the metrics of those that it drops. */
final class Rivals {
  private static final int MOST = 8;

  /** Past this many coordinates fewer modes are kept, since each holds a metric. */
  private static final int LARGE = 1200;

  private static final int MOST_IF_LARGE = 3;

  /**
   * A mode with less than this share of the best one's mass, by Laplace's rough measure, is
   * dropped.
   */
  private static final double LEAST_MASS = 1e-4;

  /** The share from which a mode that finds no room would be missed. */
  private static final double MISSED = 0.01;

  private final List<Mode> modes = new ArrayList<>();
  private final int room;
  private double heaviestLeftOut = Double.NEGATIVE_INFINITY;
  private double highestUnweighed = Double.NEGATIVE_INFINITY;

  Rivals(int dimension) {
    room = dimension > LARGE ? MOST_IF_LARGE : MOST;
  }

  int room() {
    return room;
  }

  /** The heaviest first. */
  List<Mode> modes() {
    return modes;
  }

  /** If there is no room the lowest goes, since Laplace's measure flatters a low, flat peak. */
  void add(Mode mode) {
    modes.add(mode);
    modes.sort(Comparator.comparingDouble(each -> -each.logMass()));
    double least = modes.get(0).logMass() + Math.log(LEAST_MASS);
    while (modes.get(modes.size() - 1).logMass() < least) {
      modes.remove(modes.size() - 1).metric().close();
    }
    if (modes.size() > room) {
      Mode lowest =
          Collections.min(
              modes.subList(1, modes.size()), Comparator.comparingDouble(Mode::logDensity));
      heaviestLeftOut = Math.max(heaviestLeftOut, lowest.logMass());
      modes.remove(lowest);
      lowest.metric().close();
    }
  }

  /** Notes a separate peak that there was no time to weigh. */
  void pass(double logDensity) {
    highestUnweighed = Math.max(highestUnweighed, logDensity);
  }

  boolean complete() {
    Mode best = modes.get(0);
    return !(Math.max(heaviestLeftOut - best.logMass(), highestUnweighed - best.logDensity())
        > Math.log(MISSED));
  }
}
