package org.backwind.job.grid;

import static org.backwind.job.document.Refusal.need;
import static org.backwind.job.document.Wording.count;
import static org.backwind.job.document.Wording.number;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.backwind.arrays.NumberArray;
import org.backwind.job.array.ArrayReader;
import org.backwind.job.array.Axis;
import org.backwind.job.array.JobArray;
import org.backwind.job.array.MissingCodes;
import org.backwind.job.array.Units;
import org.backwind.job.document.Field;
import org.backwind.job.formula.Value;
import org.jspecify.annotations.Nullable;

/** Reads one of a grid's fields. Its periods and sector are known before its variable is. */
final class LayerReader {
  private static final int MOST_PERIODS = 10_000;
  private static final Pattern MASS = Pattern.compile("(?:[nuµmkMGT]?g|[kM]?t|tonnes?)(?![a-z])");
  private static final Pattern ELEMENT = Pattern.compile("(?<![A-Za-z])[CN](?![A-Za-z\\d])");
  private static final double CARBON = 12.011;
  private static final double NITROGEN = 14.007;

  private final Field field;
  private final List<Period> periods;
  private final @Nullable String sector;

  LayerReader(Field field) {
    this.field = field.expect("GridField");
    this.sector = field.get("sector").optional(Field::text);
    this.periods = field.has("start") || field.has("end") ? dates() : List.of(Period.ALWAYS);
  }

  Field field() {
    return field;
  }

  List<Period> periods() {
    return periods;
  }

  @Nullable String sector() {
    return sector;
  }

  private List<Period> dates() {
    double[] starts = ArrayReader.read(field.get("start")).requireVector().seconds();
    double[] ends = ArrayReader.read(field.get("end")).requireVector().seconds();
    if (starts.length != ends.length) {
      throw field
          .get("end")
          .fault("has " + count(ends.length, "time") + ", and start has " + starts.length);
    }
    if (starts.length > MOST_PERIODS) {
      throw field
          .reading()
          .pastLimit(
              field.get("start"),
              "has " + starts.length + " periods; the limit is " + MOST_PERIODS);
    }
    List<Period> dated =
        IntStream.range(0, starts.length).mapToObj(i -> new Period(starts[i], ends[i])).toList();
    double reached = Double.NEGATIVE_INFINITY;
    for (Period period : dated.stream().sorted(Comparator.comparing(Period::start)).toList()) {
      if (period.end() <= period.start()) {
        throw field
            .get("end")
            .fault("is " + Period.format(period.end()) + ", which is not after its start");
      }
      if (period.start() < reached) {
        throw field
            .get("start")
            .fault(
                "has "
                    + Period.format(period.start())
                    + " inside an earlier period, which would count twice");
      }
      reached = period.end();
    }
    return dated;
  }

  /**
   * @param molarMass NaN if the grid gives none
   */
  List<Layer> layers(Value.Numbers source, Cells cells, double molarMass, long firstIndex) {
    MapStack flux =
        field.get("priorFlux").attempt(f -> fitted(new MapStack(f, cells.lat(), cells.lon())));
    Field basisField = field.get("basis");
    MapStack basis =
        basisField.attempt(
            f ->
                fitted(
                    new MapStack(
                        f.present() ? ArrayReader.read(f) : identity(source, cells),
                        cells.lat(),
                        cells.lon())));
    long first =
        basisField.present()
            ? field.get("firstIndex").or(firstIndex).integer(0, Integer.MAX_VALUE)
            : 0;
    List<double[]> fluxes = fluxes(need(flux), cells, molarMass);
    field.reading().claimValues(field, (long) need(basis).count() * cells.count());
    var used = new BitSet();
    List<int[]> bases = new ArrayList<>();
    for (int k = 0; k < need(basis).count(); k++) {
      // A single basis serves the fluxes of every period.
      List<double[]> served =
          need(basis).count() == fluxes.size() ? fluxes.subList(k, k + 1) : fluxes;
      bases.add(elements(need(basis).map(k), served, cells, first, source.size(), used));
    }
    if (used.cardinality() < source.size()) {
      throw basisField.fault(
          "does not span %s: no cell has the index %d, and its %s should be numbered from %d to %d"
              .formatted(
                  field.key(),
                  used.nextClearBit(0) + first,
                  count(source.size(), "element"),
                  first,
                  first + source.size() - 1));
    }
    return IntStream.range(0, periods.size())
        .mapToObj(
            k ->
                new Layer(
                    source.expression(),
                    sector,
                    periods.get(k),
                    fluxes.get(k % fluxes.size()),
                    bases.get(k % bases.size())))
        .toList();
  }

  private MapStack fitted(MapStack maps) {
    if (maps.count() != 1 && maps.count() != periods.size()) {
      throw maps.array()
          .field()
          .fault(
              "holds %d maps, and the field has %s; give a start and an end for each map"
                  .formatted(maps.count(), count(periods.size(), "period")));
    }
    return maps;
  }

  /** Without a basis, the variable has one element in all, or is itself laid out as maps. */
  private JobArray identity(Value.Numbers source, Cells cells) {
    int size = source.size();
    List<Axis> axes = size == 1 ? List.of() : source.frame().dimensions();
    if (size > 1 && size % cells.count() != 0) {
      throw field
          .get("basis")
          .fault(
              "is required, since %s has %d elements for %d cells"
                  .formatted(field.key(), size, cells.count()));
    }
    if (axes.size() == 1) {
      axes =
          IntStream.of(size / cells.count(), cells.lat().length, cells.lon().length)
              .mapToObj(Axis::plain)
              .toList();
    }
    double[] positions = IntStream.range(0, size).asDoubleStream().toArray();
    int[] shape = axes.stream().mapToInt(Axis::size).toArray();
    return new JobArray(field.get("basis"), new NumberArray(positions, shape), axes, null);
  }

  /** A mass of carbon or nitrogen gives moles only with the molar mass of those atoms alone. */
  private static void requireMassOfGas(Field place, String units, double molarMass) {
    Matcher element = ELEMENT.matcher(units);
    if (element.find()) {
      double atoms = molarMass / (element.group().equals("C") ? CARBON : NITROGEN);
      if (Math.abs(atoms - Math.rint(atoms)) > 0.01) {
        throw place.fault(
            ("is in %s, a mass of %s alone, and molarMass is %s; give the flux in moles or as"
                    + " a mass of the gas, or give the molar mass of its %2$s")
                .formatted(units, element.group(), number(molarMass)));
      }
    }
  }

  /** In mol m⁻² s⁻¹. A missing value, as over masked sea, is no flux. */
  private static List<double[]> fluxes(MapStack maps, Cells cells, double molarMass) {
    Field place = maps.array().field();
    String units = maps.array().units();
    boolean mass = units != null && MASS.matcher(units).lookingAt();
    if (mass && Double.isNaN(molarMass)) {
      throw place.fault("is in " + units + ", which needs the grid's molarMass");
    }
    if (units != null && mass) {
      requireMassOfGas(place, units, molarMass);
    }
    double factor =
        mass
            ? Units.factor(place, units, "g m-2 s-1", 1) / molarMass
            : Units.factor(place, units, "mol m-2 s-1", 1);
    place.reading().claimValues(place, (long) maps.count() * cells.count());
    List<double[]> fluxes = IntStream.range(0, maps.count()).mapToObj(maps::map).toList();
    for (double[] flux : fluxes) {
      MissingCodes.check(place, flux, cell -> cells.place((int) cell));
      for (int cell = 0; cell < flux.length; cell++) {
        if (Double.isInfinite(flux[cell])) {
          throw place.fault("is infinite at " + cells.place(cell));
        }
        flux[cell] = Double.isNaN(flux[cell]) ? 0 : factor * flux[cell];
      }
    }
    return fluxes;
  }

  private int[] elements(
      double[] indices, List<double[]> fluxes, Cells cells, long first, int size, BitSet used) {
    int[] elements = new int[indices.length];
    for (int cell = 0; cell < indices.length; cell++) {
      double element = indices[cell] - first;
      int at = cell;
      if (element >= 0 && element < size && element == Math.rint(element)) {
        elements[cell] = (int) element;
        used.set(elements[cell]);
      } else if (element >= 0 || fluxes.stream().anyMatch(flux -> flux[at] != 0)) {
        double least = Arrays.stream(indices).filter(Double::isFinite).min().orElse((double) first);
        throw field
            .get("basis")
            .fault(
                "is %s at %s, but the %s of %s are numbered from %d to %d%s"
                    .formatted(
                        number(indices[cell]),
                        cells.place(cell),
                        count(size, "element"),
                        field.key(),
                        first,
                        first + size - 1,
                        least == first || least < 0
                            ? ""
                            : "; set firstIndex if it counts from " + number(least)));
      }
    }
    return elements;
  }
}
