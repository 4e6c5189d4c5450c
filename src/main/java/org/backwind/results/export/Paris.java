package org.backwind.results.export;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.backwind.arrays.TextArray;
import org.backwind.formats.netcdf.Group;
import org.backwind.formats.netcdf.Type;
import org.backwind.job.grid.Grid;

/** What the two files of the PARIS intercomparison share. Their templates are in fluxie. */
final class Paris {
  /** Words that already follow {@code flux_} or {@code mf_} in the templates. */
  private static final List<String> RESERVED = List.of("", "total", "bc", "bias", "outer");

  private Paris() {}

  static Group file(Outcome outcome, Grid grid, String title) {
    Group file = Cf.file(outcome, title);
    file.with("species", grid.species());
    if (!grid.sectors().isEmpty()) {
      file.coordinate("sector", Type.STRING, TextArray.vector(List.copyOf(sectors(grid).keySet())))
          .described("short name of the flux sector", null);
    }
    return file;
  }

  /** The job's sectors by their short names, which are lower case with no separators. */
  static Map<String, String> sectors(Grid grid) {
    Map<String, String> sectors = new LinkedHashMap<>();
    for (String sector : grid.sectors()) {
      String name = sector.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
      while (RESERVED.contains(name) || sectors.containsKey(name)) {
        name += "sector";
      }
      sectors.put(name, sector);
    }
    return sectors;
  }
}
