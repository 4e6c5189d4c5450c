package org.backwind.formats;

import java.nio.charset.Charset;
import java.util.function.Supplier;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.Lazy;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.Shapes;
import org.backwind.linalg.MatrixSource;

/** Labels or times that stay in their file until they are asked for. */
final class StoredTexts implements DataArray {
  /** Bytes of heap that a short String takes. */
  static final double OVERHEAD = 56;

  private final String description;
  private final int[] shape;
  private final Lazy<String[]> texts;

  /**
   * @param width the stored bytes of one text
   */
  StoredTexts(Source source, String name, int[] shape, int width, Supplier<String[]> reader) {
    this.description = source.describe(name);
    this.shape = shape;
    this.texts =
        new Lazy<>(
            () -> {
              source.limits.checkHeap(description, Math.max(OVERHEAD, width) * Shapes.size(shape));
              return reader.get();
            });
  }

  @Override
  public int[] shape() {
    return shape.clone();
  }

  @Override
  public Kind kind() {
    return Kind.TEXT;
  }

  @Override
  public double[] numbers() {
    throw new FormatException(description + " holds text or times where numbers are needed.");
  }

  @Override
  public String[] texts() {
    return texts.get();
  }

  @Override
  public MatrixSource matrix() {
    return new NumberArray(numbers(), shape).matrix();
  }

  /** Cuts bytes into texts of one width, each of which ends at its first NUL. */
  static String[] split(byte[] bytes, int count, int width, Charset charset) {
    String[] texts = new String[count];
    for (int i = 0; i < count; i++) {
      String text = new String(bytes, i * width, width, charset);
      int end = text.indexOf(0);
      texts[i] = end < 0 ? text : text.substring(0, end);
    }
    return texts;
  }
}
