package org.backwind.formats;

import java.util.List;
import java.util.Map;
import org.backwind.arrays.DataArray;
import org.jspecify.annotations.Nullable;

/**
 * What a reader found in a file.
 *
 * @param arrays by name, in the file's order
 * @param main the array that a reference without a variable means, if there is one
 * @param checks reads that are too costly for every opening of the file
 */
record Contents(Map<String, DataArray> arrays, @Nullable DataArray main, List<Runnable> checks) {
  /** The name of the array in a file that names none. */
  static final String UNNAMED = "values";

  static Contents of(DataArray only) {
    return new Contents(Map.of(UNNAMED, only), only, List.of());
  }
}
