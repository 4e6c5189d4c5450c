package org.backwind.formats;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.backwind.arrays.DataArray;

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
    BlockWriter.write(array.matrix(), Double.BYTES, (value, into) -> into.putDouble(value), out);
  }

  private static void writeBooleans(DataArray array, OutputStream out) throws IOException {
    out.write(NpyHeader.encode("|b1", array.shape()));
    BlockWriter.write(array.matrix(), 1, (value, into) -> into.put((byte) value), out);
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
