package org.backwind.results;

import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.backwind.job.Job;
import org.backwind.job.grid.Grid;
import org.backwind.model.Observations;
import org.jspecify.annotations.Nullable;

/** What a plot needs to know of a job, whose own document may be huge or name files. */
record Outline(
    @Schema(description = "Of the observations, whether fitted or not.") int rows,
    @Schema(description = "Of the observations.") @Nullable String units,
    @Schema(description = "Whether the job is a network design.") boolean design,
    @Schema(description = "Whether the job has a grid, and so maps.") boolean grid,
    List<SitePosition> sites,
    List<ElementPositions> coordinates) {

  /** A site that the grid places, in degrees. */
  record SitePosition(String name, double lat, double lon) {}

  static Outline of(Job job) {
    Observations observations = job.model().observations();
    Grid grid = job.grid();
    return new Outline(
        observations == null ? 0 : observations.rows(),
        observations == null ? null : observations.labels().units(),
        observations != null && observations.design(),
        grid != null,
        grid == null ? List.of() : sites(grid),
        job.model().variables().stream().flatMap(v -> ElementPositions.of(v).stream()).toList());
  }

  private static List<SitePosition> sites(Grid grid) {
    return grid.sites().entrySet().stream()
        .map(site -> new SitePosition(site.getKey(), site.getValue().lat(), site.getValue().lon()))
        .toList();
  }
}
