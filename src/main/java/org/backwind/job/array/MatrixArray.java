package org.backwind.job.array;

import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.linalg.MatrixSource;

/** A view of a matrix as an array whose first axis is the rows. */
record MatrixArray(@Override MatrixSource matrix, @Override int[] shape) implements DataArray {
  @Override
  public Kind kind() {
    return Kind.NUMBER;
  }

  @Override
  public double[] numbers() {
    return Matrices.values(matrix);
  }

  @Override
  public String[] texts() {
    return new NumberArray(numbers(), shape).texts();
  }
}
