package org.backwind.arrays;

import java.util.List;
import org.backwind.linalg.MatrixSource;

/** Labels or ISO 8601 times held in the heap, in C order. A missing one is empty. */
public final class TextArray implements DataArray {
  private final String[] values;
  private final int[] shape;

  public TextArray(String[] values, int... shape) {
    this.values = values;
    this.shape = shape;
  }

  public static TextArray vector(String... values) {
    return new TextArray(values, values.length);
  }

  public static TextArray vector(List<String> values) {
    return vector(values.toArray(String[]::new));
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
    throw new ArrayException("The array holds text where numbers are needed.", null);
  }

  @Override
  public String[] texts() {
    return values;
  }

  @Override
  public MatrixSource matrix() {
    return new NumberArray(numbers(), shape).matrix();
  }
}
