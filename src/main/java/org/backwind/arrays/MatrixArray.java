package org.backwind.arrays;

import org.backwind.linalg.MatrixSource;

/** A view of a matrix as an array whose first axis is the rows. */
public record MatrixArray(@Override MatrixSource matrix, @Override int[] shape)
    implements DataArray {
  @Override
  public Kind kind() {
    return Kind.NUMBER;
  }

  @Override
  public double[] numbers() {
    double[] values = new double[Math.multiplyExact(matrix.rows(), matrix.columns())];
    matrix.read(0, matrix.rows(), values);
    return values;
  }

  @Override
  public String[] texts() {
    return new NumberArray(numbers(), shape).texts();
  }
}
