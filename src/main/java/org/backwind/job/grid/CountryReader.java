package org.backwind.job.grid;

import static org.backwind.job.document.Wording.count;
import static org.backwind.job.document.Wording.number;
import static org.backwind.job.document.Wording.quote;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.backwind.job.array.ArrayReader;
import org.backwind.job.array.Frame;
import org.backwind.job.array.JobArray;
import org.backwind.job.document.Field;
import org.backwind.linalg.SparseMatrix;

/** Reads a grid's countries, from a map of indices or from each country's share of each cell. */
final class CountryReader {
  private static final int MOST_COUNTRIES = 10_000;

  /** Shares from regridding overshoot 1 by a rounding of single precision. */
  private static final double LARGEST_FRACTION = 1 + 1e-4;

  private CountryReader() {}

  static Countries read(Field field, Cells cells, double molarMass) {
    field.expect("GridCountries");
    if (field.has("mask") == field.has("fractions")) {
      throw field.fault("must have exactly one of 'mask' and 'fractions'");
    }
    if (field.has("mask")) {
      List<String> labels =
          labels(field.get("labels"), ArrayReader.read(field.get("labels")).texts());
      return new Countries(labels, mask(field, cells, labels.size()), molarMass);
    }
    var maps = new MapStack(field.get("fractions"), cells.lat(), cells.lon());
    Frame frame = Frame.of(field.get("fractions").path(), List.of(maps.stack()));
    String[] names;
    if (field.has("labels") || !frame.labelled()) {
      JobArray given = ArrayReader.read(field.get("labels"));
      int[] order =
          given.rank() == 0 && maps.count() == 1
              ? null
              : given.requireVector().join(frame, "label");
      names = JobArray.pick(given.texts(), order);
      // Labels that name the file's own countries in another order must not be paired by position.
      if (frame.labelled() && Set.copyOf(frame.labels()).equals(Set.copyOf(Arrays.asList(names)))) {
        names = frame.labels().toArray(String[]::new);
      }
    } else {
      names = frame.labels().toArray(String[]::new);
    }
    return new Countries(labels(field.get("labels"), names), fractions(maps, cells), molarMass);
  }

  private static List<String> labels(Field field, String[] names) {
    if (names.length > MOST_COUNTRIES) {
      throw field
          .reading()
          .pastLimit(field, "has " + names.length + " countries; the limit is " + MOST_COUNTRIES);
    }
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(name)) {
        throw field.fault("has " + quote(name) + " twice");
      }
    }
    return List.of(names);
  }

  /** A cell that is missing or below the first index lies in no country. */
  private static SparseMatrix mask(Field field, Cells cells, int countries) {
    Field place = field.get("mask");
    var maps = new MapStack(place, cells.lat(), cells.lon());
    if (maps.count() != 1) {
      throw place.fault(
          "holds " + maps.count() + " maps; one map for each country goes in 'fractions'");
    }
    long first = field.get("firstIndex").or(0).integer(0, Integer.MAX_VALUE);
    double[] indices = maps.map(0);
    int[] inside =
        IntStream.range(0, indices.length).filter(cell -> indices[cell] >= first).toArray();
    int[] starts = new int[countries + 1];
    for (int cell : inside) {
      if (indices[cell] >= first + countries || indices[cell] != Math.rint(indices[cell])) {
        throw place.fault(
            "is %s at %s, but the %s are numbered from %d to %d; set firstIndex if it counts from elsewhere"
                .formatted(
                    number(indices[cell]),
                    cells.place(cell),
                    count(countries, "label"),
                    first,
                    first + countries - 1));
      }
      starts[(int) (indices[cell] - first) + 1]++;
    }
    Arrays.parallelPrefix(starts, Integer::sum);
    int[] byCountry =
        Arrays.stream(inside)
            .mapToLong(cell -> (long) indices[cell] << 32 | cell)
            .sorted()
            .mapToInt(key -> (int) key)
            .toArray();
    double[] ones = new double[inside.length];
    Arrays.fill(ones, 1);
    return new SparseMatrix(countries, cells.count(), starts, byCountry, ones, null);
  }

  private static SparseMatrix fractions(MapStack maps, Cells cells) {
    Field place = maps.array().field();
    return SparseMatrix.ofRows(
        maps.count(),
        cells.count(),
        (row, country) -> {
          double[] shares = maps.map(country);
          for (int cell = 0; cell < shares.length; cell++) {
            if (shares[cell] < 0 || shares[cell] > LARGEST_FRACTION) {
              throw place.fault(
                  "is "
                      + number(shares[cell])
                      + " at "
                      + cells.place(cell)
                      + ", but must be from 0 to 1");
            }
            if (shares[cell] > 0) {
              row.add(cell, shares[cell]);
            }
          }
          place.reading().claimValues(place, row.size());
        });
  }
}
