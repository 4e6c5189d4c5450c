package org.backwind.results.export;

import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.backwind.formats.netcdf.Group;
import org.backwind.formats.netcdf.Type;
import org.backwind.formats.netcdf.Variable;
import org.backwind.job.array.Units;
import org.backwind.job.grid.Grid;
import org.backwind.job.grid.Layer;
import org.backwind.job.grid.Period;
import org.backwind.model.Observations;
import org.backwind.model.expression.Expressions;

/** The PARIS concentration file: observed and modelled mole fractions, row by row. */
final class ParisConcentration {
  private static final String UNITS = "mol mol-1";

  private final Outcome outcome;
  private final Grid grid;
  private final Observations observations;
  private final double[] times;
  private final String[] sites;
  private final Group file;
  private final Variable index;
  private final double toMoleFraction;

  /** Checks that the job has what the file needs, and computes nothing yet. */
  ParisConcentration(Outcome outcome) {
    Observations observations = outcome.job().model().observations();
    Observations.Labels labels =
        observations == null ? Observations.Labels.NONE : observations.labels();
    if (observations == null
        || observations.design()
        || labels.site() == null
        || labels.time() == null
        || labels.units() == null) {
      throw new MissingInput(
          "The PARIS concentration file needs observations with values, site, time and units.");
    }
    String units = labels.units();
    this.times = labels.time();
    this.sites = labels.site();
    this.outcome = outcome;
    this.grid = outcome.grid();
    this.observations = observations;
    this.file = Paris.file(outcome, grid, "Mole fractions at the sites, observed and modelled");
    this.index = file.dimension("index", observations.rows());
    this.toMoleFraction =
        Units.factor(
            fault -> {
              throw new MissingInput(
                  "The PARIS concentration file holds mole fractions, and the observations are in "
                      + units
                      + ".");
            },
            units,
            "mol/mol",
            1);
  }

  /**
   * @param averaging how long each observation lasts from its time
   */
  Group build(Duration averaging) {
    addTimes(averaging);
    addSites();
    addMoleFractions();
    return file;
  }

  private void addTimes(Duration averaging) {
    List<Period> intervals =
        Arrays.stream(times)
            .mapToObj(start -> new Period(start, start + (double) averaging.toSeconds()))
            .toList();
    Variable time = file.variable("time", Type.DOUBLE, Cf.Clock.DAYS.middles(intervals), index);
    Cf.Clock.DAYS.bound(file, time, index, intervals);
  }

  private void addSites() {
    List<String> platforms = Arrays.stream(sites).distinct().sorted().toList();
    file.coordinate("platform", Type.STRING, TextArray.vector(platforms))
        .described("identifier of the observing platform", null);
    double[] numbers =
        Arrays.stream(sites)
            .mapToDouble(site -> Collections.binarySearch(platforms, site))
            .toArray();
    file.variable("number_of_identifier", Type.INT, NumberArray.vector(numbers), index)
        .described("position in platform, from 0", "1");
    Cf.latitude(position("latitude", Grid.Site::lat));
    Cf.longitude(position("longitude", Grid.Site::lon));
    position("altitude", Grid.Site::altitude)
        .described("altitude of the inlet above sea level", "m")
        .with("standard_name", "altitude");
  }

  private Variable position(String name, ToDoubleFunction<Grid.Site> part) {
    var unknown = new Grid.Site(Double.NaN, Double.NaN, Double.NaN);
    double[] values =
        Arrays.stream(sites)
            .map(site -> grid.sites().getOrDefault(site, unknown))
            .mapToDouble(part)
            .toArray();
    return file.variable(name, Type.DOUBLE, NumberArray.vector(values), index);
  }

  private void addMoleFractions() {
    file.variable("assimilation_flag", Type.INT, outcome.array("fit.used"), index)
        .described("1 if the observation was fitted, else 0", "1");
    add("mf_observed", "observed mole fraction", observations.values());
    add("stdev_mf_total", "standard deviation of measurement and model error", fit("errorSd"));
    add(
        "stdev_mf_posterior",
        "posterior standard deviation of the modelled mole fraction",
        fit("posteriorSd"));
    for (String stage : List.of("prior", "posterior")) {
      double[] modelled = fit(stage);
      add("mf_" + stage, stage + " modelled mole fraction, baseline included", modelled);
      double[] baseline = signal(stage, grid.layers());
      Arrays.setAll(baseline, row -> modelled[row] - baseline[row]);
      add("mf_bc_" + stage, stage + " baseline, site bias included", baseline);
      Paris.sectors(grid)
          .forEach(
              (name, sector) -> {
                List<Layer> own =
                    grid.layers().stream().filter(layer -> sector.equals(layer.sector())).toList();
                add(
                    "mf_" + name + "_" + stage,
                    stage + " mole fraction from " + sector,
                    signal(stage, own));
              });
    }
  }

  /** The share of the sensitivities that depend on the variables of some layers. */
  private double[] signal(String stage, List<Layer> layers) {
    Set<String> variables =
        layers.stream()
            .flatMap(layer -> Expressions.variables(layer.source()).stream())
            .collect(Collectors.toSet());
    double[] sum = new double[observations.rows()];
    for (Observations.Term term : observations.terms()) {
      if (!Collections.disjoint(variables, Expressions.variables(term.source()))) {
        double[] share = fit(stage + "." + term.name());
        Arrays.setAll(sum, row -> sum[row] + share[row]);
      }
    }
    return sum;
  }

  private double[] fit(String part) {
    return outcome.array("fit." + part).numbers();
  }

  private void add(String name, String meaning, double[] values) {
    double[] converted = Arrays.stream(values).map(value -> value * toMoleFraction).toArray();
    file.variable(name, Type.DOUBLE, NumberArray.vector(converted), index)
        .described(meaning, UNITS);
  }
}
