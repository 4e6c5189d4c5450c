package org.backwind.arrays;

import java.util.Arrays;
import org.backwind.linalg.MatrixSource;

/** Numbers held in the heap, in C order. */
public final class NumberArray implements DataArray {
  private final double[] values;
  private final int[] shape;

  public NumberArray(double[] values, int... shape) {
    this.values = values;
    this.shape = shape;
  }

  public static NumberArray vector(double... values) {
    return new NumberArray(values, values.length);
  }

  @Override
  public int[] shape() {
    return shape.clone();
  }

  @Override
  public Kind kind() {
    return Kind.NUMBER;
  }

  @Override
  public double[] numbers() {
    return values;
  }

  @Override
  public String[] texts() {
    return Arrays.stream(values)
        .mapToObj(v -> v == (long) v ? Long.toString((long) v) : Double.toString(v))
        .toArray(String[]::new);
  }

  @Override
  public MatrixSource matrix() {
    int columns = Arrays.stream(shape).skip(1).reduce(1, Math::multiplyExact);
    return MatrixSource.of(shape.length == 0 ? 1 : shape[0], columns, values);
  }
}
