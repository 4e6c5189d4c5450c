package org.backwind.formats;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.backwind.arrays.DataArray;
import org.backwind.linalg.MatrixSource;

/** Writes an array as .npy: float64, bool or unicode, in C order. */
public final class NpyWriter {
  private NpyWriter() {}

  /** Leaves the stream open. */
  public static void write(DataArray array, OutputStream out) throws IOException {
    switch (array.kind()) {
      case NUMBER -> writeNumbers(array, out);
      case BOOLEAN -> writeBooleans(array, out);
      case TEXT -> writeTexts(array, out);
    }
  }

  private static void writeNumbers(DataArray array, OutputStream out) throws IOException {
    out.write(NpyHeader.encode("<f8", array.shape()));
    MatrixSource matrix = array.matrix();
    ByteBuffer bytes = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);
    int step = bytes.capacity() / Double.BYTES;
    RowBlocks.forEach(
        matrix,
        (firstRow, rowCount, values) -> {
          int count = rowCount * matrix.columns();
          for (int done = 0; done < count; done += step) {
            int length = Math.min(step, count - done);
            bytes.asDoubleBuffer().put(values, done, length);
            out.write(bytes.array(), 0, length * Double.BYTES);
          }
        });
  }

  private static void writeBooleans(DataArray array, OutputStream out) throws IOException {
    double[] values = array.numbers();
    byte[] bytes = new byte[values.length];
    for (int i = 0; i < values.length; i++) {
      bytes[i] = (byte) (values[i] == 0 ? 0 : 1);
    }
    out.write(NpyHeader.encode("|b1", array.shape()));
    out.write(bytes);
  }

  private static void writeTexts(DataArray array, OutputStream out) throws IOException {
    String[] texts = array.texts();
    int width = Arrays.stream(texts).mapToInt(String::length).reduce(1, Math::max);
    out.write(NpyHeader.encode("<U" + width, array.shape()));
    Charset utf32 = Charset.forName("UTF-32LE");
    for (String text : texts) {
      out.write(Arrays.copyOf(text.getBytes(utf32), 4 * width));
    }
  }
}
