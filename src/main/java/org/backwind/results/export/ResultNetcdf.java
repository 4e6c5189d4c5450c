package org.backwind.results.export;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.backwind.formats.netcdf.Group;
import org.backwind.formats.netcdf.Type;
import org.backwind.formats.netcdf.Variable;
import org.backwind.job.grid.Grid;
import org.backwind.model.Observations;
import org.backwind.results.export.FluxMaps.View;
import org.backwind.results.export.Reported.Statistic;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A whole result as one file: summaries, fit and maps at its root, and ArviZ's groups below. */
final class ResultNetcdf {
  private static final int LARGEST_COVARIANCE = 1000;

  private record FitColumn(String array, String name, String meaning) {}

  private static final List<FitColumn> FIT =
      List.of(
          new FitColumn("fit.observed", "fit_observed", "observed value"),
          new FitColumn("fit.prior", "fit_prior", "modelled value at the prior mean"),
          new FitColumn("fit.posterior", "fit_posterior", "modelled value at the posterior mean"),
          new FitColumn(
              "fit.posteriorSd",
              "fit_posterior_sd",
              "posterior standard deviation of the modelled value"),
          new FitColumn(
              "fit.errorSd", "fit_error_sd", "standard deviation of measurement and model error"));

  private final Outcome outcome;
  private final Group file;

  private ResultNetcdf(Outcome outcome) {
    this.outcome = outcome;
    this.file = Cf.file(outcome, "Result of an inversion");
  }

  static Group of(Outcome outcome) {
    return new ResultNetcdf(outcome).build();
  }

  /** The fixed names come first, so that it is a user's name that gives way in a clash. */
  private Group build() {
    JsonNode result = outcome.result();
    file.with("job", outcome.job().resolved().toString())
        .with("engine", result.path("engine").asString(""));
    for (String section : List.of("diagnostics", "findings", "provenance")) {
      file.with(section, result.path(section).toString());
    }
    List<Reported> all = Reported.all(result);
    addDraws(file.group("posterior"), all);
    Observations observations = outcome.job().model().observations();
    if (observations != null) {
      addFit(observations);
    }
    Grid grid = outcome.job().grid();
    if (grid != null) {
      addMaps(grid);
    }
    double[] probabilities =
        all.get(0).probabilities().stream().mapToDouble(Double::parseDouble).toArray();
    Variable quantile =
        file.coordinate("quantile", Type.DOUBLE, NumberArray.vector(probabilities))
            .described("probability", "1");
    all.forEach(reported -> addSummary(reported, quantile));
    return file;
  }

  private void addSummary(Reported reported, Variable quantile) {
    String name = reported.name();
    String units = reported.units();
    Variable labels = labels(file, reported, "_label");
    for (Statistic statistic : Statistic.values()) {
      double[] values = reported.values(statistic);
      boolean optional = statistic.compareTo(Statistic.ESS) >= 0;
      if (!optional || !Arrays.stream(values).allMatch(Double::isNaN)) {
        file.variable(
                name + "_" + lowerCase(statistic), Type.DOUBLE, NumberArray.vector(values), labels)
            .described(statistic.meaning + " of " + name, statistic.hasUnits ? units : "1");
      }
    }
    double[] quantiles =
        reported.probabilities().stream()
            .map(reported::quantile)
            .flatMapToDouble(Arrays::stream)
            .toArray();
    file.variable(name + "_quantiles", Type.DOUBLE, NumberArray.vector(quantiles), quantile, labels)
        .described("posterior quantiles of " + name, units);
    DataArray covariance = covariance(reported);
    if (covariance != null) {
      file.variable(
              name + "_covariance",
              Type.DOUBLE,
              covariance,
              labels,
              labels(file, reported, "_label_2"))
          .described("posterior covariance of " + name, units == null ? null : "(" + units + ")^2");
    }
  }

  private @Nullable DataArray covariance(Reported reported) {
    if (reported.size() == 1 || reported.size() > LARGEST_COVARIANCE) {
      return null;
    }
    return reported.kind().equals("variable")
        ? outcome.array("covariance." + reported.name())
        : reported.covariance();
  }

  private void addDraws(Group group, List<Reported> all) {
    group.with("inference_library", "Backwind");
    int[] shape = outcome.entry("draws." + all.get(0).name()).shape();
    Variable chain = positions(group, "chain", shape[0]);
    Variable draw = positions(group, "draw", shape[1]);

    for (Reported reported : all) {

      DataArray draws = outcome.array("draws." + reported.name());
      Variable variable =
          reported.size() == 1
              ? group.variable(reported.name(), Type.DOUBLE, draws, chain, draw)
              : group.variable(
                  reported.name(),
                  Type.DOUBLE,
                  draws,
                  chain,
                  draw,
                  labels(group, reported, "_label"));
      variable.described(reported.name(), reported.units());
    }
  }

  private void addFit(Observations observations) {
    Observations.Labels labels = observations.labels();
    Variable row = positions(file, "observation", observations.rows());
    StringBuilder coordinates = new StringBuilder();
    if (labels.site() != null) {
      file.variable("site", Type.STRING, TextArray.vector(labels.site()), row)
          .described("site", null);
      coordinates.append(" site");
    }
    if (labels.time() != null) {
      Cf.Clock.SECONDS.describe(
          file.variable("time", Type.DOUBLE, Cf.Clock.SECONDS.count(labels.time()), row),
          "time of the observation");
      coordinates.append(" time");
    }
    String along = coordinates.isEmpty() ? null : coordinates.substring(1);
    file.variable("fit_used", Type.BOOLEAN, outcome.array("fit.used"), row)
        .described("whether the row was fitted", null)
        .with("coordinates", along);
    for (FitColumn column : FIT) {
      file.variable(column.name, Type.DOUBLE, outcome.array(column.array), row)
          .described(column.meaning, labels.units())
          .with("coordinates", along);
    }
    if (!observations.design()) {
      Group observed = file.group("observed_data");
      Variable own = positions(observed, "observation", observations.rows());
      observed
          .variable("observed", Type.DOUBLE, NumberArray.vector(observations.values()), own)
          .described("observed value", labels.units());
    }
  }

  private void addMaps(Grid grid) {
    Variable lat =
        Cf.latitude(file.coordinate("lat", Type.DOUBLE, NumberArray.vector(grid.cells().lat())));
    Variable lon =
        Cf.longitude(file.coordinate("lon", Type.DOUBLE, NumberArray.vector(grid.cells().lon())));
    Cf.cellArea(file, grid.cells().area(), lat, lon);
    Variable period;
    if (grid.periods().get(0).isDated()) {
      period = file.coordinate("period", Type.DOUBLE, Cf.Clock.SECONDS.middles(grid.periods()));
      Cf.Clock.SECONDS.bound(file, period, period, grid.periods());
    } else {
      period = file.dimension("period", 1);
    }
    var maps = new FluxMaps(grid, outcome);
    for (View view : View.values()) {
      file.variable(
              "map_" + lowerCase(view), Type.DOUBLE, maps.overPeriods(view, null), period, lat, lon)
          .described(view.meaning, view.units());
    }
    if (!grid.sectors().isEmpty()) {
      Variable sector = file.coordinate("sector", Type.STRING, TextArray.vector(grid.sectors()));
      for (View view : View.values()) {
        file.variable(
                "sector_map_" + lowerCase(view),
                Type.DOUBLE,
                maps.overSectors(view),
                sector,
                period,
                lat,
                lon)
            .described(view.meaning, view.units());
      }
    }
  }

  private static Variable labels(Group group, Reported reported, String suffix) {
    return group.coordinate(reported.name() + suffix, Type.STRING, reported.labels());
  }

  private static Variable positions(Group group, String name, int count) {
    return group.coordinate(
        name, Type.INT, NumberArray.vector(IntStream.range(0, count).asDoubleStream().toArray()));
  }

  private static String lowerCase(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
