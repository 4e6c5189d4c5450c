package org.backwind.arrays;

import java.util.List;
import org.backwind.linalg.MatrixSource;
import org.jspecify.annotations.Nullable;

/** An array of any rank. Asking for its shape or kind reads no values. */
public interface DataArray {
  /** What the elements are. Times are texts in ISO 8601. */
  enum Kind {
    NUMBER,
    BOOLEAN,
    TEXT
  }

  int[] shape();

  Kind kind();

  /**
   * The values in C order: booleans as 0 and 1, missing values as NaN. Callers do not write to it.
   */
  double[] numbers();

  /** The values in C order as labels; whole numbers have no decimal point. */
  String[] texts();

  /** The first axis as rows and all the others, flattened in C order, as columns. */
  MatrixSource matrix();

  /** That axis as rows and all the others, flattened in C order, as columns. */
  default MatrixSource matrix(int rowAxis) {
    return rowAxis == 0
        ? matrix()
        : new StridedMatrix(Elements.of(numbers()), shape(), false, rowAxis, null);
  }

  /** The name of each axis, or none if the format does not name them. */
  default List<String> dimensions() {
    return List.of();
  }

  /** The coordinate along an axis, if there is one. */
  default @Nullable DataArray coordinate(int axis) {
    return null;
  }

  default @Nullable String units() {
    return null;
  }
}
