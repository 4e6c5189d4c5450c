package org.backwind.arrays;

import java.util.List;
import java.util.Map;
import org.backwind.linalg.MatrixSource;
import org.jspecify.annotations.Nullable;

/**
 * Gives an array the names of its axes, their coordinates and its units.
 *
 * @param coordinates by the name of the axis
 */
public record LabelledArray(
    DataArray values,
    @Override List<String> dimensions,
    Map<String, DataArray> coordinates,
    @Override @Nullable String units)
    implements DataArray {

  @Override
  public int[] shape() {
    return values.shape();
  }

  @Override
  public Kind kind() {
    return values.kind();
  }

  @Override
  public double[] numbers() {
    return values.numbers();
  }

  @Override
  public String[] texts() {
    return values.texts();
  }

  @Override
  public MatrixSource matrix() {
    return values.matrix();
  }

  @Override
  public @Nullable DataArray coordinate(int axis) {
    return axis < dimensions.size() ? coordinates.get(dimensions.get(axis)) : null;
  }

  @Override
  public MatrixSource matrix(int rowAxis) {
    return values.matrix(rowAxis);
  }
}
