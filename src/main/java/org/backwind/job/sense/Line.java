package org.backwind.job.sense;

import java.util.Arrays;

/** The least-squares line through some points. Its numbers are NaN if x does not vary. */
record Line(double slope, double correlation) {
  static Line through(double[] x, double[] y) {
    double meanX = Arrays.stream(x).average().orElseThrow();
    double meanY = Arrays.stream(y).average().orElseThrow();
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (int i = 0; i < x.length; i++) {
      xx += (x[i] - meanX) * (x[i] - meanX);
      xy += (x[i] - meanX) * (y[i] - meanY);
      yy += (y[i] - meanY) * (y[i] - meanY);
    }
    return new Line(xy / xx, xy / Math.sqrt(xx) / Math.sqrt(yy));
  }
}
