package org.backwind.job.grid;

import static org.backwind.job.document.Refusal.need;
import static org.backwind.job.document.Wording.number;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.backwind.job.array.ArrayReader;
import org.backwind.job.array.Axis;
import org.backwind.job.array.Frame;
import org.backwind.job.array.Range;
import org.backwind.job.array.Units;
import org.backwind.job.document.Field;
import org.backwind.job.formula.Scope;
import org.backwind.job.formula.Value;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/** Reads a job's {@code grid}, and declares its totals so that expressions can use them. */
public final class GridReader {
  private static final int MOST_PERIODS = 10_000;

  private final Field field;
  private final Scope scope;
  private final List<@Nullable LayerReader> fields = new ArrayList<>();
  private final List<Period> periods;
  private final List<String> totals = new ArrayList<>();
  private boolean attempted;
  private @Nullable Grid grid;

  /** To be called before the scope is resolved. */
  public GridReader(Field field, Scope scope) {
    this.field = field.expect("Grid");
    this.scope = scope;
    field.get("fields").check(this::readFields);
    List<LayerReader> sound = fields.stream().filter(Objects::nonNull).toList();
    List<Period> all =
        sound.stream().flatMap(reader -> reader.periods().stream()).distinct().toList();
    if (all.size() > MOST_PERIODS) {
      throw field
          .reading()
          .pastLimit(field, "has " + all.size() + " periods; the limit is " + MOST_PERIODS);
    }
    this.periods = Period.pieces(all);
    if (field.has("countries")) {
      List<String> sources = sound.stream().map(reader -> reader.field().key()).toList();
      List<String> sectors =
          sound.stream().map(LayerReader::sector).filter(Objects::nonNull).distinct().toList();
      declare("countries", sources, List.of(), (read, part) -> read.countryTotals(periods, null));
      if (periods.size() > 1) {
        List<String> starts =
            periods.stream().map(period -> Period.format(period.start())).toList();
        declare(
            "countriesByPeriod",
            sources,
            starts,
            (read, part) -> read.countryTotals(List.of(periods.get(part)), null));
      }
      if (sectors.size() > 1) {
        declare(
            "countriesBySector",
            sources,
            sectors,
            (read, part) -> read.countryTotals(periods, sectors.get(part)));
      }
    }
  }

  /** The names of the totals that the grid adds. */
  public List<String> totals() {
    return totals;
  }

  /** To be called while or after the scope is resolved. */
  public Grid grid() {
    if (!attempted) {
      attempted = true;
      grid = field.attempt(unused -> read());
    }
    return need(grid);
  }

  private void readFields(Field entries) {
    if (entries.entries().isEmpty()) {
      throw entries.fault("is empty");
    }
    entries.entries().forEach(entry -> fields.add(entry.attempt(LayerReader::new)));
  }

  /**
   * @param parts the labels of the blocks of countries in the total; none for a single block
   */
  private void declare(
      String name,
      List<String> sources,
      List<String> parts,
      BiFunction<Grid, Integer, Expression> block) {
    totals.add(name);
    scope.declare(
        name,
        field.get("countries"),
        sources,
        place -> {
          List<Axis> axes =
              new ArrayList<>(List.of(Axis.labelled(need(grid().countries()).labels())));
          if (!parts.isEmpty()) {
            axes.add(0, Axis.labelled(parts));
          }
          place.reading().claimVector(place, Axis.count(axes));
          List<Expression> blocks = new ArrayList<>();
          for (int part = 0; part < Math.max(1, parts.size()); part++) {
            blocks.add(block.apply(grid(), part));
          }
          Expression total = blocks.size() == 1 ? blocks.get(0) : Expressions.concatenate(blocks);
          return new Value.Numbers(total, Frame.of(name, axes), null, 0, "kg/yr");
        });
  }

  private Grid read() {
    Cells cells = cells();
    Field mass = field.get("molarMass");
    double molarMass = mass.present() || field.has("countries") ? molarMass(mass) : Double.NaN;
    long firstIndex =
        field.has("firstIndex") ? field.get("firstIndex").integer(0, Integer.MAX_VALUE) : 0;
    Countries countries =
        field.get("countries").optional(f -> CountryReader.read(f, cells, molarMass));
    List<@Nullable List<Layer>> layers = new ArrayList<>();
    for (LayerReader reader : fields) {
      layers.add(
          reader == null
              ? null
              : reader
                  .field()
                  .attempt(
                      f -> reader.layers(scope.numbers(f, f.key()), cells, molarMass, firstIndex)));
    }
    return new Grid(
        cells,
        layers.stream().flatMap(read -> need(read).stream()).toList(),
        periods,
        countries,
        field.get("species").optional(Field::text),
        sites());
  }

  private static double molarMass(Field field) {
    if (field.positive() < 1) {
      throw field.fault(
          "is " + number(field.number()) + ", but must be in g/mol, such as 16.04 for methane");
    }
    return field.number();
  }

  private Cells cells() {
    double[] maybeLat = field.get("lat").attempt(f -> centres(f, Range.LATITUDE));
    double[] lon = need(field.get("lon").attempt(f -> centres(f, Range.LONGITUDE)));
    double[] lat = need(maybeLat);
    field.reading().claimVector(field, (long) lat.length * lon.length);
    Field area = field.get("area");
    if (!area.present()) {
      if (lat.length < 2 || lon.length < 2) {
        throw area.fault(
            "is required, since one latitude or longitude does not tell a cell's size");
      }
      return Cells.onSphere(lat, lon);
    }
    var maps = new MapStack(area, lat, lon);
    double factor = Units.factor(area, maps.array().units(), "m2", 1);
    double[] areas = Range.NOT_NEGATIVE.check(area, maps.map(0));
    Arrays.setAll(areas, cell -> factor * areas[cell]);
    return new Cells(lat, lon, areas);
  }

  private static double[] centres(Field field, Range range) {
    double[] centres = range.check(field, ArrayReader.read(field).requireVector().numbers());
    double[] line = range == Range.LONGITUDE ? Cells.unwrapped(centres) : centres;
    for (int i = 1; i < line.length; i++) {
      if ((line[i] - line[i - 1]) * (line[1] - line[0]) <= 0) {
        throw field.fault(
            "must rise or fall throughout, one value for each row or column of cells, but has %s after %s"
                .formatted(number(centres[i]), number(centres[i - 1])));
      }
    }
    if (Math.abs(line[line.length - 1] - line[0]) >= 360) {
      throw field.fault("goes round the Earth more than once, so some cells would count twice");
    }
    return centres;
  }

  private Map<String, Grid.Site> sites() {
    Map<String, Grid.Site> sites = new LinkedHashMap<>();
    for (Field entry : field.get("sites").anyEntries()) {
      entry.check(
          site -> {
            site.expect("GridSite");
            double altitude = site.has("altitude") ? site.get("altitude").number() : Double.NaN;
            sites.put(
                site.key(),
                new Grid.Site(
                    degrees(site.get("lat"), Range.LATITUDE),
                    degrees(site.get("lon"), Range.LONGITUDE),
                    altitude));
          });
    }
    return sites;
  }

  private static double degrees(Field field, Range range) {
    return range.check(field, new double[] {field.number()})[0];
  }
}
