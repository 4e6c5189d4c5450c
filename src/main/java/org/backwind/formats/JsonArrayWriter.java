package org.backwind.formats;

import java.io.OutputStream;
import java.util.Arrays;
import java.util.function.Consumer;
import org.backwind.arrays.DataArray;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.RowBlocks;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/** Writes an array as nested JSON lists. A number that is not finite is null. */
public final class JsonArrayWriter {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .build();

  private final JsonGenerator json;
  private final int[] shape;

  /** The position of the next element along each axis. */
  private final int[] position;

  private int depth;

  private JsonArrayWriter(JsonGenerator json, int[] shape) {
    this.json = json;
    this.shape = shape;
    position = new int[shape.length];
  }

  /** Leaves the stream open. */
  public static void write(DataArray array, OutputStream out) {
    try (JsonGenerator json = MAPPER.createGenerator(out)) {
      JsonArrayWriter lists = new JsonArrayWriter(json, array.shape());
      if (Arrays.stream(array.shape()).anyMatch(length -> length == 0)) {
        json.writeStartArray().writeEndArray();
      } else if (array.kind() == DataArray.Kind.TEXT) {
        for (String text : array.texts()) {
          lists.element(generator -> generator.writeString(text));
        }
      } else {
        lists.numbers(array.matrix(), array.kind() == DataArray.Kind.BOOLEAN);
      }
    }
  }

  private void numbers(MatrixSource matrix, boolean asBooleans) {
    RowBlocks.inOrder(
        matrix,
        0,
        matrix.rows(),
        (firstRow, rowCount, values) -> {
          for (int i = 0; i < rowCount * matrix.columns(); i++) {
            double value = values[i];
            if (asBooleans) {
              element(generator -> generator.writeBoolean(value != 0));
            } else if (Double.isFinite(value)) {
              element(generator -> generator.writeNumber(value));
            } else {
              element(JsonGenerator::writeNull);
            }
          }
        });
  }

  private void element(Consumer<JsonGenerator> value) {
    for (; depth < shape.length; depth++) {
      json.writeStartArray();
    }
    value.accept(json);
    while (depth > 0 && ++position[depth - 1] == shape[depth - 1]) {
      position[--depth] = 0;
      json.writeEndArray();
    }
  }
}
