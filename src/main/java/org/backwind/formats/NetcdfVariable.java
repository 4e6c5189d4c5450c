package org.backwind.formats;

import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A variable as netCDF-3 or netCDF-4 stores it, before the CF conventions are applied.
 *
 * @param path its name, after those of its groups: {@code posterior/flux}
 * @param dimensions empty if the file names none
 * @param attributes each a String or a double[]
 */
record NetcdfVariable(
    String path,
    List<String> dimensions,
    int[] shape,
    Map<String, Object> attributes,
    Storage storage) {

  /** The values, in C order. */
  sealed interface Storage {}

  record Numbers(Bytes bytes, NumberType type, ByteOrder order) implements Storage {}

  /** Texts of a fixed width in bytes; netCDF's {@code char} has width 1. */
  record Characters(Bytes bytes, int width) implements Storage {}

  record Strings(Supplier<String[]> reader) implements Storage {}

  /** Empty if there is no such attribute. */
  String textAttribute(String name) {
    return attributes.get(name) instanceof String text ? text.strip() : "";
  }

  /** Empty if there is no such attribute. */
  double[] numberAttribute(String name) {
    return attributes.get(name) instanceof double[] numbers ? numbers : new double[0];
  }

  /** With its closing slash; empty at the root. */
  String group() {
    return path.substring(0, path.lastIndexOf('/') + 1);
  }
}
