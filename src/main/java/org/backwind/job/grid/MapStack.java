package org.backwind.job.grid;

import static org.backwind.job.document.Wording.number;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.backwind.job.array.ArrayReader;
import org.backwind.job.array.Axis;
import org.backwind.job.array.Frame;
import org.backwind.job.array.JobArray;
import org.backwind.job.document.Field;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.Vectors;
import org.jspecify.annotations.Nullable;

/**
 * An array of one map, or of one for each period or country, seen on the grid's cells. Names of
 * dimensions and their coordinates decide where they exist, so the array may be transposed, upside
 * down or of a larger domain.
 */
final class MapStack {
  private static final Pattern LATITUDE = Pattern.compile("(?i)n?lat(itude)?s?");
  private static final Pattern LONGITUDE = Pattern.compile("(?i)n?lon(g|gitude)?s?");

  /** The share of a cell by which two files may disagree on its centre. */
  private static final double SLACK = 0.02;

  private final JobArray array;
  private final double[] lat;
  private final double[] lon;
  private final int stackAxis;
  private final int[] positions;
  private final MatrixSource maps;

  MapStack(Field field, double[] lat, double[] lon) {
    this(ArrayReader.read(field), lat, lon);
  }

  MapStack(JobArray array, double[] lat, double[] lon) {
    this.array = array;
    this.lat = lat;
    this.lon = lon;
    Field field = array.field();
    field.reading().claimVector(field, (long) lat.length * lon.length);
    if (array.rank() == 0
        || (array.rank() == 1 && array.size() == (long) lat.length * lon.length)) {
      this.stackAxis = -1;
      int stride = array.rank();
      this.positions = IntStream.range(0, lat.length * lon.length).map(i -> i * stride).toArray();
    } else {
      int[] plane = plane();
      this.stackAxis = stackAxis(plane);
      this.positions = positions(plane[0], plane[1]);
    }
    this.maps = stackAxis < 0 ? array.asRow().matrix() : array.data().matrix(stackAxis);
    field.reading().limitVector(field, maps.columns());
  }

  JobArray array() {
    return array;
  }

  int count() {
    return maps.rows();
  }

  /** The axis along which the maps are stacked. */
  Axis stack() {
    return stackAxis < 0 ? Axis.plain(1) : array.axes().get(stackAxis);
  }

  /** A fresh copy of one map, cell by cell. */
  double[] map(int index) {
    double[] stored = new double[maps.columns()];
    maps.read(index, 1, stored);
    return Vectors.pick(stored, positions);
  }

  /** The axes of latitude and longitude: by name, or else by length, latitude first if both fit. */
  private int[] plane() {
    int latAxis = named(LATITUDE);
    int lonAxis = named(LONGITUDE);
    if (latAxis >= 0 && lonAxis >= 0) {
      return new int[] {latAxis, lonAxis};
    }
    List<Axis> axes = array.axes();
    for (int swap = 0; swap < 2; swap++) {
      for (int k = axes.size() - 2; k >= 0; k--) {
        if (axes.get(k + swap).size() == lat.length
            && axes.get(k + 1 - swap).size() == lon.length) {
          return new int[] {k + swap, k + 1 - swap};
        }
      }
    }
    throw misfit();
  }

  private int named(Pattern names) {
    return IntStream.range(0, array.rank())
        .filter(k -> names.matcher(String.valueOf(array.axes().get(k).name())).matches())
        .findFirst()
        .orElse(-1);
  }

  /** The one other axis that is longer than 1, or else the first other; -1 if there is none. */
  private int stackAxis(int[] plane) {
    int[] others =
        IntStream.range(0, array.rank()).filter(k -> k != plane[0] && k != plane[1]).toArray();
    int[] longer = Arrays.stream(others).filter(k -> array.axes().get(k).size() > 1).toArray();
    if (longer.length > 1) {
      throw misfit();
    }
    return longer.length == 1 ? longer[0] : others.length > 0 ? others[0] : -1;
  }

  /** For each cell, its position in a stored map. */
  private int[] positions(int latAxis, int lonAxis) {
    int[] rows = along(latAxis, lat, LATITUDE);
    int[] columns = along(lonAxis, lon, LONGITUDE);
    int latStride = latAxis < lonAxis ? array.axes().get(lonAxis).size() : 1;
    int lonStride = latAxis < lonAxis ? 1 : array.axes().get(latAxis).size();
    return IntStream.range(0, lat.length * lon.length)
        .map(cell -> rows[cell / lon.length] * latStride + columns[cell % lon.length] * lonStride)
        .toArray();
  }

  private int[] along(int k, double[] centres, Pattern names) {
    Axis axis = array.axes().get(k);
    double[] own = named(names) == k ? coordinate(axis) : null;
    if (own == null) {
      if (axis.size() != centres.length) {
        throw misfit();
      }
      return IntStream.range(0, centres.length).toArray();
    }
    array.field().reading().claimValues(array.field(), (long) own.length * centres.length / 64);
    int[] found = new int[centres.length];
    for (int i = 0; i < centres.length; i++) {
      double centre = centres[i];
      double step = centres.length == 1 ? 0.01 : distance(centre, centres[i == 0 ? 1 : i - 1]);
      found[i] =
          IntStream.range(0, own.length)
              .filter(j -> distance(own[j], centre) <= SLACK * step)
              .findFirst()
              .orElseThrow(
                  () ->
                      array
                          .field()
                          .fault(
                              "has no cell centred on "
                                  + axis.name()
                                  + " "
                                  + number(centre, 6)
                                  + "; regrid it to the grid's lat and lon"));
      int apart = i == 0 ? 1 : Math.abs(found[i] - found[i - 1]);
      if (apart != 1 && apart != own.length - 1) {
        throw array.field().fault("has finer cells along " + axis + " than the grid; regrid it");
      }
    }
    return found;
  }

  private static double distance(double a, double b) {
    return Math.abs(Math.IEEEremainder(a - b, 360));
  }

  /** Null unless the axis is labelled with numbers. */
  private static double @Nullable [] coordinate(Axis axis) {
    if (!axis.labelled()) {
      return null;
    }
    try {
      return Frame.of("", List.of(axis)).labels().stream()
          .mapToDouble(Double::parseDouble)
          .toArray();
    } catch (NumberFormatException words) {
      return null;
    }
  }

  private RuntimeException misfit() {
    return array
        .field()
        .fault(
            "is %s, but must be a map of %d latitudes × %d longitudes, or a stack of such maps"
                .formatted(Axis.describe(array.axes()), lat.length, lon.length));
  }
}
