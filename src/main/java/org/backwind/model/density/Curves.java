package org.backwind.model.density;

/** The links of some elements, evaluated together. Any thread may call it. */
@FunctionalInterface
interface Curves {
  /** For each coordinate u, writes x, dx/du, and the derivative of log|dx/du| by u. */
  void at(double[] u, double[] x, double[] slopes, double[] bends);

  /** Whether they are good enough for gradients alone. */
  default boolean rough() {
    return false;
  }

  static Curves exact(Link[] links) {
    return (u, x, slopes, bends) -> {
      double[] derivatives = new double[2];
      for (int i = 0; i < links.length; i++) {
        x[i] = links[i].value(u[i], derivatives);
        slopes[i] = derivatives[0];
        bends[i] = derivatives[1];
      }
    };
  }
}
