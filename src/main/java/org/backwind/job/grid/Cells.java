package org.backwind.job.grid;

import java.util.Arrays;
import org.backwind.job.document.Wording;

/**
 * The cells of a grid, numbered with longitude fastest.
 *
 * @param lat of their centres, in degrees
 * @param area of each, in m²
 */
public record Cells(double[] lat, double[] lon, double[] area) {
  private static final double EARTH_RADIUS = 6_371_000;

  /** On a sphere, R² Δλ Δ(sin φ), with edges midway between the centres. */
  static Cells onSphere(double[] lat, double[] lon) {
    double[] sines =
        Arrays.stream(edges(lat))
            .map(edge -> Math.sin(Math.toRadians(Math.max(-90, Math.min(90, edge)))))
            .toArray();
    double[] meridians = Arrays.stream(edges(unwrapped(lon))).map(Math::toRadians).toArray();
    double[] area = new double[lat.length * lon.length];
    for (int i = 0; i < lat.length; i++) {
      for (int j = 0; j < lon.length; j++) {
        double solidAngle = (sines[i + 1] - sines[i]) * (meridians[j + 1] - meridians[j]);
        area[i * lon.length + j] = EARTH_RADIUS * EARTH_RADIUS * Math.abs(solidAngle);
      }
    }
    return new Cells(lat, lon, area);
  }

  /** Without the jump of 360° where a grid crosses the date line or Greenwich. */
  static double[] unwrapped(double[] lon) {
    double[] unwrapped = lon.clone();
    for (int j = 1; j < lon.length; j++) {
      unwrapped[j] = unwrapped[j - 1] + Math.IEEEremainder(lon[j] - lon[j - 1], 360);
    }
    return unwrapped;
  }

  private static double[] edges(double[] centres) {
    int count = centres.length;
    double[] edges = new double[count + 1];
    for (int i = 1; i < count; i++) {
      edges[i] = (centres[i - 1] + centres[i]) / 2;
    }
    edges[0] = 2 * centres[0] - edges[1];
    edges[count] = 2 * centres[count - 1] - edges[count - 1];
    return edges;
  }

  public int count() {
    return area.length;
  }

  /** Where a cell is, for a message. */
  String place(int cell) {
    return "lat "
        + Wording.number(lat[cell / lon.length], 6)
        + ", lon "
        + Wording.number(lon[cell % lon.length], 6);
  }
}
