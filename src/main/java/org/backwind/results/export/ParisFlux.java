package org.backwind.results.export;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.MatrixArray;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.backwind.formats.netcdf.Group;
import org.backwind.formats.netcdf.Type;
import org.backwind.formats.netcdf.Variable;
import org.backwind.inference.summary.Moments;
import org.backwind.job.grid.Countries;
import org.backwind.job.grid.Grid;
import org.backwind.job.grid.Period;
import org.backwind.model.Observations;
import org.backwind.model.expression.Expression;
import org.backwind.results.export.FluxMaps.View;
import org.jspecify.annotations.Nullable;

/** The PARIS flux file: maps and country totals for each period, in all and by sector. */
final class ParisFlux {
  private static final double DAY = 86_400;
  private static final String RATE = "kg yr-1";

  private final Outcome outcome;
  private final Grid grid;
  private final Group file;
  private final Variable time;
  private final Variable lat;
  private final Variable lon;
  private final Variable country;

  /** The template repeats a dimension, which fluxie renames like this for the total alone. */
  private final Variable secondCountry;

  /** Checks that the job has what the file needs, and computes nothing yet. */
  ParisFlux(Outcome outcome) {
    this.outcome = outcome;
    this.grid = outcome.grid();
    Countries countries = grid.countries();
    if (countries == null) {
      throw new MissingInput("The PARIS flux file needs grid.countries in the job.");
    }
    this.file = Paris.file(outcome, grid, "Fluxes on a grid and by country, prior and posterior");
    List<Period> periods =
        grid.periods().get(0).isDated() ? grid.periods() : List.of(observedDays());
    time = file.coordinate("time", Type.DOUBLE, Cf.Clock.DAYS.middles(periods));
    Cf.Clock.DAYS.bound(file, time, time, periods);
    lat =
        Cf.latitude(
            file.coordinate("latitude", Type.DOUBLE, NumberArray.vector(grid.cells().lat())));
    lon =
        Cf.longitude(
            file.coordinate("longitude", Type.DOUBLE, NumberArray.vector(grid.cells().lon())));
    time.with("axis", "T");
    lat.with("axis", "Y");
    lon.with("axis", "X");
    country =
        file.coordinate("country", Type.STRING, TextArray.vector(countries.labels()))
            .described("country", null);
    secondCountry =
        grid.sectors().isEmpty()
            ? country
            : file.coordinate("country_2", Type.STRING, TextArray.vector(countries.labels()));
    Cf.cellArea(file, grid.cells().area(), lat, lon);
    int[] shape = {countries.labels().size(), grid.cells().count()};
    file.variable(
            "country_fraction",
            Type.FLOAT,
            new MatrixArray(countries.fractions(), shape),
            country,
            lat,
            lon)
        .described("fraction of the grid cell that lies in the country", "1");
  }

  Group build() {
    add("total", null);
    Paris.sectors(grid).forEach(this::add);
    return file;
  }

  /** A grid with no dates is taken to last for the whole days that have observations. */
  private Period observedDays() {
    Observations observations = outcome.job().model().observations();
    double[] times = observations == null ? null : observations.labels().time();
    if (times == null) {
      throw new MissingInput(
          "The PARIS flux file needs a start and an end in grid.fields, or observations.time.");
    }
    var range = Arrays.stream(times).summaryStatistics();
    return new Period(
        Math.floor(range.getMin() / DAY) * DAY, (Math.floor(range.getMax() / DAY) + 1) * DAY);
  }

  private void add(String name, @Nullable String sector) {
    String flux = "flux_" + name;
    addMap(flux + "_prior", View.PRIOR, sector);
    addMap(flux + "_posterior", View.POSTERIOR, sector);
    addMap("stdev_" + flux + "_prior", View.PRIOR_SD, sector);
    addMap("stdev_" + flux + "_posterior", View.POSTERIOR_SD, sector);
    List<Expression> totals =
        grid.periods().stream().map(period -> grid.countryTotals(List.of(period), sector)).toList();
    addTotals(flux, "prior", totals, outcome::prior);
    addTotals(flux, "posterior", totals, outcome::posterior);
    file.variable(
            "covariance_" + flux + "_posterior_country",
            Type.DOUBLE,
            byPeriod(totals, outcome::covariance),
            time,
            country,
            sector == null ? country : secondCountry)
        .described("posterior covariance of the country totals", "kg2 yr-2");
  }

  private void addMap(String name, View view, @Nullable String sector) {
    file.variable(
            name, Type.FLOAT, new FluxMaps(grid, outcome).overPeriods(view, sector), time, lat, lon)
        .described(view.meaning + (sector == null ? "" : " from " + sector), view.units())
        .with("cell_methods", "time: mean area: mean");
  }

  private void addTotals(
      String flux, String stage, List<Expression> totals, Function<Expression, Moments> moments) {
    String name = flux + "_" + stage + "_country";
    file.variable(
            name,
            Type.DOUBLE,
            byPeriod(totals, total -> moments.apply(total).mean()),
            time,
            country)
        .described(stage + " country total", RATE)
        .with("cell_methods", "time: mean");
    file.variable(
            "stdev_" + name,
            Type.DOUBLE,
            byPeriod(totals, total -> moments.apply(total).sd()),
            time,
            country)
        .described("standard deviation of the " + stage + " country total", RATE)
        .with("cell_methods", "time: mean");
  }

  private static DataArray byPeriod(
      List<Expression> totals, Function<Expression, double[]> statistic) {
    return NumberArray.vector(
        totals.stream().map(statistic).flatMapToDouble(Arrays::stream).toArray());
  }
}
