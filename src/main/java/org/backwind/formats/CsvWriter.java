package org.backwind.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.Shapes;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.RowBlocks;

/** Writes RFC 4180 CSV in UTF-8. Streams are left open. */
public final class CsvWriter {
  /** What a spreadsheet would run as a formula, by OWASP's list for CSV injection. */
  private static final Pattern FORMULA = Pattern.compile("[\\t\\r]|\\s*[=+\\-@]");

  private CsvWriter() {}

  /** Writes a bare matrix: a line for each position along all axes but the last. */
  public static void write(DataArray array, OutputStream out) throws IOException {
    int[] shape = array.shape();
    int width = shape.length < 2 ? 1 : shape[shape.length - 1];
    try (var csv = open(out)) {
      List<String> line = new ArrayList<>(width);
      if (array.kind() == DataArray.Kind.TEXT) {
        for (String text : array.texts()) {
          add(csv, line, label(text), width);
        }
        return;
      }
      MatrixSource matrix = array.matrix();
      RowBlocks.inOrder(
          matrix,
          0,
          matrix.rows(),
          (firstRow, rowCount, values) -> {
            for (int i = 0; i < rowCount * matrix.columns(); i++) {
              // NaN is spelled out: readers skip a line of empty cells, which shifts the rest.
              add(csv, line, Double.toString(values[i]), width);
            }
          });
    }
  }

  /** Writes vectors of one length side by side, under their names; NaN is left empty. */
  public static void writeTable(Map<String, ? extends DataArray> columns, OutputStream out)
      throws IOException {
    try (var csv = open(out)) {
      csv.writeRecord(columns.keySet().stream().map(CsvWriter::label).toList());
      int rows = columns.values().stream().mapToInt(c -> Shapes.rows(c.shape())).max().orElse(0);
      for (int row = 0; row < rows; row++) {
        List<String> line = new ArrayList<>();
        for (DataArray column : columns.values()) {
          line.add(
              column.kind() == DataArray.Kind.TEXT
                  ? label(column.texts()[row])
                  : number(column.numbers()[row]));
        }
        csv.writeRecord(line);
      }
    }
  }

  private static de.siegmar.fastcsv.writer.CsvWriter open(OutputStream out) {
    return de.siegmar.fastcsv.writer.CsvWriter.builder()
        .build(CloseShieldOutputStream.wrap(out), UTF_8);
  }

  private static void add(
      de.siegmar.fastcsv.writer.CsvWriter csv, List<String> line, String cell, int width) {
    line.add(cell);
    if (line.size() == width) {
      csv.writeRecord(line);
      line.clear();
    }
  }

  private static String label(String text) {
    return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
  }

  private static String number(double value) {
    return Double.isNaN(value) ? "" : Double.toString(value);
  }
}
