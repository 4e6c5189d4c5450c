package org.backwind.results.export;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.formats.netcdf.Group;
import org.backwind.formats.netcdf.Node;
import org.backwind.formats.netcdf.Type;
import org.backwind.formats.netcdf.Variable;
import org.backwind.job.grid.Period;
import tools.jackson.databind.JsonNode;

/** What the CF conventions ask of every file that is written. */
final class Cf {
  /** How a file counts time from 1970. PARIS prescribes days, which are not exact in binary. */
  enum Clock {
    SECONDS("seconds", 1),
    DAYS("days", 86_400);

    private final String unit;
    private final double seconds;

    Clock(String unit, double seconds) {
      this.unit = unit;
      this.seconds = seconds;
    }

    DataArray count(double[] epochSeconds) {
      return NumberArray.vector(Arrays.stream(epochSeconds).map(time -> time / seconds).toArray());
    }

    DataArray middles(List<Period> periods) {
      return count(periods.stream().mapToDouble(p -> (p.start() + p.end()) / 2).toArray());
    }

    Node describe(Variable time, String meaning) {
      return time.described(meaning, unit + " since 1970-01-01 00:00:00")
          .with("calendar", "proleptic_gregorian");
    }

    /** Describes a variable of the periods' middles, and adds their bounds. */
    void bound(Group file, Variable time, Variable axis, List<Period> periods) {
      DataArray ends =
          count(
              periods.stream().flatMapToDouble(p -> DoubleStream.of(p.start(), p.end())).toArray());
      Variable bounds =
          file.variable(time.name() + "_bnds", Type.DOUBLE, ends, axis, file.dimension("nbnds", 2));
      describe(bounds, "start and end of the interval");
      describe(time, "middle of the interval, in UTC")
          .with("standard_name", "time")
          .with("bounds", bounds.name());
    }
  }

  private Cf() {}

  /** An empty file that says where it came from, and warns if its job did not converge. */
  static Group file(Outcome outcome, String title) {
    JsonNode result = outcome.result();
    Group file = Group.root();
    file.with("Conventions", "CF-1.8")
        .with("title", title)
        .with("experiment", outcome.job().name())
        .with("source", "Bayesian inversion, engine " + result.path("engine").asString(""))
        .with("inversion_system", "Backwind")
        .with("inversion_system_version", result.at("/provenance/version").stringValue(null));
    List<String> failures =
        result.at("/diagnostics/failures").valueStream().map(JsonNode::asString).toList();
    if (!failures.isEmpty()) {
      file.with("warning", "The sampler did not converge. " + String.join(" ", failures));
    }
    return file;
  }

  static Variable latitude(Variable variable) {
    variable.described("latitude", "degrees_north").with("standard_name", "latitude");
    return variable;
  }

  static Variable longitude(Variable variable) {
    variable.described("longitude", "degrees_east").with("standard_name", "longitude");
    return variable;
  }

  static void cellArea(Group file, double[] area, Variable lat, Variable lon) {
    file.variable("cell_area", Type.DOUBLE, NumberArray.vector(area), lat, lon)
        .described("area of the grid cell", "m2")
        .with("standard_name", "cell_area");
  }
}
