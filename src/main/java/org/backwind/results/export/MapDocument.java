package org.backwind.results.export;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.backwind.inference.summary.Numbers;
import org.backwind.job.grid.Cells;
import org.backwind.job.grid.Grid;
import org.backwind.job.grid.Period;
import org.backwind.results.export.FluxMaps.View;
import org.jspecify.annotations.Nullable;

/**
 * The maps of one period, each as latitude × longitude.
 *
 * @param period a position in {@code periods}
 * @param sector null for all
 */
record MapDocument(
    double[] lat,
    double[] lon,
    String units,
    List<MapPeriod> periods,
    List<String> sectors,
    int period,
    @Nullable String sector,
    List<List<@Nullable Double>> prior,
    List<List<@Nullable Double>> priorSd,
    List<List<@Nullable Double>> posterior,
    List<List<@Nullable Double>> posteriorSd,
    List<List<@Nullable Double>> uncertaintyReduction) {

  /** Null in a grid with no dates. */
  record MapPeriod(@Nullable String start, @Nullable String end) {}

  static MapDocument of(FluxMaps maps, int period, @Nullable String sector) {
    Grid grid = maps.grid();
    Cells cells = grid.cells();
    int width = cells.lon().length;
    Function<View, List<List<@Nullable Double>>> rows =
        view -> {
          double[] map = maps.map(view, grid.periods().get(period), sector);
          return IntStream.range(0, cells.lat().length)
              .mapToObj(i -> Numbers.list(width, j -> map[i * width + j]))
              .toList();
        };
    return new MapDocument(
        cells.lat(),
        cells.lon(),
        FluxMaps.UNITS,
        grid.periods().stream()
            .map(
                p ->
                    p.isDated()
                        ? new MapPeriod(Period.format(p.start()), Period.format(p.end()))
                        : new MapPeriod(null, null))
            .toList(),
        grid.sectors(),
        period,
        sector,
        rows.apply(View.PRIOR),
        rows.apply(View.PRIOR_SD),
        rows.apply(View.POSTERIOR),
        rows.apply(View.POSTERIOR_SD),
        rows.apply(View.UNCERTAINTY_REDUCTION));
  }
}
