package org.backwind.results.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.backwind.inference.summary.PosteriorArrays.Entry;
import org.backwind.inversions.Artifacts;
import org.backwind.inversions.Inversion;
import org.backwind.job.document.Wording;
import org.backwind.job.grid.Grid;
import org.backwind.node.Scratch.Content;
import org.backwind.queue.Task;
import org.backwind.results.Product;
import org.backwind.results.Solution;
import org.backwind.web.Json;
import org.backwind.web.Problem;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** The exports as products, whose names carry their options. */
@Component
record ExportProducts(Artifacts artifacts) implements Product.Maker {
  static final String TABLE = "result.csv";
  static final String NETCDF = "result.nc";
  static final String FLUX = "paris/flux.nc";

  private static final Pattern CONCENTRATION = Pattern.compile("paris/(\\d+)/concentration\\.nc");
  private static final Pattern MAPS = Pattern.compile("maps/(-?\\d+)(?:/(.*))?\\.json");

  /** Cells × layers that take about a second to map. */
  private static final long COSTLY_CELLS = 5_000_000;

  /** Heap for one element of a result, as JSON nodes and then as columns. */
  private static final long ELEMENT_BYTES = 2048;

  static String concentration(Duration averaging) {
    return "paris/" + averaging.toSeconds() + "/concentration.nc";
  }

  static String maps(int period, @Nullable String sector) {
    return "maps/"
        + period
        + (sector == null || sector.isEmpty() ? "" : "/" + URLEncoder.encode(sector, UTF_8))
        + ".json";
  }

  @Override
  public boolean makes(String name) {
    return List.of(TABLE, NETCDF, FLUX).contains(name)
        || CONCENTRATION.matcher(name).matches()
        || MAPS.matcher(name).matches();
  }

  @Override
  public Product make(String name, Inversion inversion, Solution solution) throws IOException {
    var outcome =
        new Outcome(
            solution.job(), solution.posterior(), artifacts.json(inversion.id(), Task.RESULT));
    try {
      return product(name, outcome);
    } catch (MissingInput missing) {
      throw new Problem(HttpStatus.NOT_FOUND, String.valueOf(missing.getMessage()));
    }
  }

  private static Product product(String name, Outcome outcome) {
    Matcher concentration = CONCENTRATION.matcher(name);
    if (concentration.matches()) {
      Duration averaging = Duration.ofSeconds(Long.parseLong(concentration.group(1)));
      var file = new ParisConcentration(outcome);
      return costed(
          outcome,
          "fit\\.(prior|posterior|errorSd).*",
          0,
          out -> file.build(averaging).writeTo(out));
    }
    Matcher maps = MAPS.matcher(name);
    if (maps.matches()) {
      return maps(
          outcome,
          Integer.parseInt(maps.group(1)),
          maps.group(2) == null ? null : URLDecoder.decode(maps.group(2), UTF_8));
    }
    Grid grid = outcome.job().grid();
    int periods = grid == null ? 0 : grid.periods().size();
    if (name.equals(FLUX)) {
      var file = new ParisFlux(outcome);
      return costed(
          outcome, "sd\\..*|covariance\\.countries", periods, out -> file.build().writeTo(out));
    }
    return name.equals(NETCDF)
        ? costed(
            outcome,
            "draws\\..*|fit\\.(posterior|errorSd|posteriorSd)",
            periods,
            out -> ResultNetcdf.of(outcome).writeTo(out))
        : costed(outcome, "", 0, out -> ResultTable.write(outcome.result(), out));
  }

  private static Product maps(Outcome outcome, int period, @Nullable String sector) {
    Grid grid = outcome.grid();
    if (period < 0 || period >= grid.periods().size()) {
      throw new MissingInput(
          "There is no period "
              + period
              + "; they run from 0 to "
              + (grid.periods().size() - 1)
              + ".");
    }
    if (sector != null && !grid.sectors().contains(sector)) {
      throw new MissingInput(
          "There is no sector " + Wording.quote(sector) + Wording.hint(sector, grid.sectors()));
    }
    return costed(
        outcome,
        "sd\\..*",
        1,
        out ->
            Json.MAPPER.writeValue(
                out, MapDocument.of(new FluxMaps(grid, outcome), period, sector)));
  }

  /**
   * @param arrays a pattern for the names of the arrays that the content holds together
   * @param periods how many it maps
   */
  private static Product costed(Outcome outcome, String arrays, int periods, Content content) {
    List<Entry> entries = outcome.entries(arrays);
    Grid grid = outcome.job().grid();
    long cells = grid == null || periods == 0 ? 0 : grid.cells().count();
    long layers = grid == null ? 0 : grid.layers(grid.periods().get(0), null).size();
    long bytes =
        entries.stream().mapToLong(entry -> Double.BYTES * entry.size()).sum()
            + entries.stream().mapToLong(Entry::memoryBytes).max().orElse(0)
            + Reported.all(outcome.result()).stream()
                .mapToLong(reported -> ELEMENT_BYTES * reported.size())
                .sum()
            + Double.BYTES * cells * (layers + 2L * FluxMaps.View.values().length);
    return new Product(
        entries.stream().anyMatch(Entry::costly)
            || cells * layers * layers * periods > COSTLY_CELLS,
        bytes,
        content);
  }
}
