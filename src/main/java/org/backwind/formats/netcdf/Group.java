package org.backwind.formats.netcdf;

import java.io.IOException;
import java.io.OutputStream;
import java.text.Normalizer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.Shapes;

/**
 * A netCDF-4 file to be written, or a group in one. Numbers are read only as they are written. A
 * name that netCDF forbids or the group has already is mended with underscores.
 */
public final class Group extends Node {
  private static final int LONGEST_NAME = 60;

  final Map<String, Node> children = new LinkedHashMap<>();

  private Group(String name) {
    super(name);
  }

  public static Group root() {
    return new Group("");
  }

  public Group group(String name) {
    return add(new Group(vacant(name)));
  }

  public Variable dimension(String name, int length) {
    return add(new Variable(vacant(name), Type.FLOAT, length, null));
  }

  /** A dimension with a vector of labels or positions along it. */
  public Variable coordinate(String name, Type type, DataArray values) {
    return add(new Variable(vacant(name), type, values.shape()[0], values));
  }

  /**
   * Adds a variable on dimensions of this group.
   *
   * @param values in C order, whatever their own shape
   */
  public Variable variable(String name, Type type, DataArray values, Variable... dimensions) {
    var variable = new Variable(vacant(name), type, List.of(dimensions), values);
    if (Shapes.size(variable.shape) != Shapes.size(values.shape())) {
      throw new IllegalArgumentException(name + " does not fit its dimensions");
    }
    return add(variable);
  }

  /** Writes this group as the root of a file, and leaves the stream open. */
  public void writeTo(OutputStream out) throws IOException {
    Hdf5Writer.write(this, out);
  }

  private <T extends Node> T add(T child) {
    children.put(child.name, child);
    return child;
  }

  /** Within 256 bytes of UTF-8, in NFC, starting with a letter or digit, and with no slash. */
  private String vacant(String wanted) {
    String legal =
        Normalizer.normalize(wanted, Normalizer.Form.NFC)
            .replaceAll("[/\\p{C}]|^[^\\p{L}\\p{N}]|\\s$|^$", "_");
    int length = legal.codePointCount(0, legal.length());
    if (length > LONGEST_NAME) {
      // The end says which statistic it is.
      legal =
          legal.substring(0, legal.offsetByCodePoints(0, LONGEST_NAME / 2))
              + legal.substring(legal.offsetByCodePoints(0, length - LONGEST_NAME / 2));
    }
    String name = legal;
    for (int copy = 2; children.containsKey(name); copy++) {
      name = legal + "_" + copy;
    }
    return name;
  }
}
