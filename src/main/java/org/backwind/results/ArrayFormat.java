package org.backwind.results;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Locale;
import org.backwind.arrays.DataArray;
import org.backwind.formats.CsvWriter;
import org.backwind.formats.JsonArrayWriter;
import org.backwind.formats.NpyWriter;
import org.backwind.web.Problem;
import org.springframework.http.HttpStatus;

/** The forms in which an array can be fetched. */
enum ArrayFormat {
  JSON,
  NPY,
  CSV;

  /** The most characters that a double and its separator take. */
  private static final int TEXT_BYTES = 25;

  static ArrayFormat named(String name) {
    return Arrays.stream(values())
        .filter(format -> format.extension().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new Problem(
                    HttpStatus.BAD_REQUEST,
                    "format is '%s'; use json, npy or csv.".formatted(name)));
  }

  String extension() {
    return name().toLowerCase(Locale.ROOT);
  }

  int bytesPerElement() {
    return this == NPY ? Double.BYTES : TEXT_BYTES;
  }

  void write(DataArray array, OutputStream out) throws IOException {
    switch (this) {
      case JSON -> JsonArrayWriter.write(array, out);
      case NPY -> NpyWriter.write(array, out);
      case CSV -> CsvWriter.write(array, out);
    }
  }
}
