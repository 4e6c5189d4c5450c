package org.backwind.formats;

import java.util.function.Supplier;
import org.backwind.arrays.DataArray;
import org.backwind.linalg.MatrixSource;
import org.jspecify.annotations.Nullable;

/**
 * A column of a text table, or all of it as a matrix. Its texts are the cells as typed, so that the
 * label 007 stays 007, and a cell that is no number is a fault only when numbers are asked for.
 */
record CsvArray(
    @Override int[] shape,
    @Override Kind kind,
    Supplier<DataArray> asNumbers,
    Supplier<String[]> asTexts,
    @Nullable DataArray rowLabels,
    @Nullable DataArray columnLabels,
    @Override @Nullable String units)
    implements DataArray {

  /** An array whose values cannot be given, in a file whose others can. */
  static CsvArray refusing(int[] shape, String reason) {
    Supplier<DataArray> refusal =
        () -> {
          throw new FormatException(reason);
        };
    return new CsvArray(shape, Kind.NUMBER, refusal, () -> refusal.get().texts(), null, null, null);
  }

  @Override
  public double[] numbers() {
    return asNumbers.get().numbers();
  }

  @Override
  public String[] texts() {
    return asTexts.get();
  }

  @Override
  public MatrixSource matrix() {
    return matrix(0);
  }

  @Override
  public MatrixSource matrix(int rowAxis) {
    return asNumbers.get().matrix(rowAxis);
  }

  @Override
  public @Nullable DataArray coordinate(int axis) {
    return axis == 0 ? rowLabels : columnLabels;
  }
}
