package org.backwind.formats;

import java.util.Arrays;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.Elements;
import org.backwind.arrays.Lazy;
import org.backwind.arrays.NumberArray;
import org.backwind.arrays.Shapes;
import org.backwind.arrays.StridedMatrix;
import org.backwind.linalg.MatrixSource;

/** Numbers or booleans that stay in their file until they are asked for. */
final class StoredArray implements DataArray {
  private final Source source;
  private final String name;
  private final NumberType type;
  private final Elements elements;
  private final int[] shape;
  private final boolean fortranOrder;
  private final Lazy<double[]> numbers = new Lazy<>(this::readAll);

  StoredArray(
      Source source,
      String name,
      NumberType type,
      Elements elements,
      int[] shape,
      boolean fortranOrder) {
    this.source = source;
    this.name = name;
    this.type = type;
    this.elements = elements;
    this.shape = shape;
    this.fortranOrder = fortranOrder && shape.length > 1;
  }

  @Override
  public int[] shape() {
    return shape.clone();
  }

  @Override
  public Kind kind() {
    return type == NumberType.BOOLEAN ? Kind.BOOLEAN : Kind.NUMBER;
  }

  @Override
  public double[] numbers() {
    return numbers.get();
  }

  private double[] readAll() {
    source.limits.checkHeap(source.describe(name), 8.0 * Shapes.size(shape));
    double[] values = new double[(int) Shapes.size(shape)];
    if (values.length > 0) {
      matrix().read(0, Shapes.rows(shape), values);
    }
    return values;
  }

  @Override
  public String[] texts() {
    source.limits.checkHeap(source.describe(name), StoredTexts.OVERHEAD * Shapes.size(shape));
    if (type == NumberType.BOOLEAN) {
      return Arrays.stream(numbers()).mapToObj(v -> String.valueOf(v != 0)).toArray(String[]::new);
    }
    // The float nearest 51.1 is labelled 51.1, not 51.099998474121094.
    double[] values =
        type == NumberType.FLOAT32
            ? Arrays.stream(numbers()).map(StoredArray::shortestDecimal).toArray()
            : numbers();
    return NumberArray.vector(values).texts();
  }

  static double shortestDecimal(double singlePrecision) {
    return Double.parseDouble(Float.toString((float) singlePrecision));
  }

  @Override
  public MatrixSource matrix() {
    return matrix(0);
  }

  @Override
  public MatrixSource matrix(int rowAxis) {
    double rowBytes = 8.0 * Shapes.size(Shapes.without(shape, rowAxis));
    source.limits.checkHeap("One row of " + source.describe(name), rowBytes);
    return new StridedMatrix(elements, shape, fortranOrder, rowAxis, source.fingerprint(name));
  }
}
