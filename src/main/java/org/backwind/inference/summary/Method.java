package org.backwind.inference.summary;

import java.util.Locale;

/** How a figure about a fit to other rows was found. */
enum Method {
  EXACT,
  /** Pareto-smoothed importance sampling. */
  PSIS,
  /** By sampling again. */
  REFIT,
  UNRELIABLE;

  String text() {
    return name().toLowerCase(Locale.ROOT);
  }
}
