package org.backwind.results.export;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.TextArray;
import org.backwind.formats.CsvWriter;
import org.backwind.results.export.Reported.Statistic;
import tools.jackson.databind.JsonNode;

/** A result's summary as CSV, with a row for each element. */
final class ResultTable {
  private ResultTable() {}

  static void write(JsonNode result, OutputStream out) throws IOException {
    List<Reported> all = Reported.all(result);
    Map<String, DataArray> columns = new LinkedHashMap<>();
    columns.put("kind", repeated(all, Reported::kind));
    columns.put("name", repeated(all, Reported::name));
    columns.put(
        "label",
        TextArray.vector(all.stream().flatMap(r -> Arrays.stream(r.labels().texts())).toList()));
    columns.put(
        "units", repeated(all, reported -> Objects.requireNonNullElse(reported.units(), "")));
    // Excel takes a file for UTF-8 only by its byte-order mark, which other readers may not expect.
    if (!columns.values().stream()
        .flatMap(column -> Arrays.stream(column.texts()))
        .allMatch(US_ASCII.newEncoder()::canEncode)) {
      out.write("\ufeff".getBytes(UTF_8));
    }
    for (Statistic statistic : Statistic.values()) {
      columns.put(statistic.key, joined(all, reported -> reported.values(statistic)));
      if (statistic == Statistic.MODE) {
        for (String probability : all.get(0).probabilities()) {
          columns.put("q" + probability, joined(all, reported -> reported.quantile(probability)));
        }
      }
    }
    CsvWriter.writeTable(columns, out);
  }

  private static DataArray repeated(List<Reported> all, Function<Reported, String> text) {
    return TextArray.vector(
        all.stream().flatMap(r -> Collections.nCopies(r.size(), text.apply(r)).stream()).toList());
  }

  private static DataArray joined(List<Reported> all, Function<Reported, double[]> values) {
    return NumberArray.vector(all.stream().map(values).flatMapToDouble(Arrays::stream).toArray());
  }
}
