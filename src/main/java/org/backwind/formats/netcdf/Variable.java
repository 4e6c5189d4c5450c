package org.backwind.formats.netcdf;

import java.util.List;
import org.backwind.arrays.DataArray;
import org.jspecify.annotations.Nullable;

/** A variable, or a dimension, which netCDF-4 stores as a variable that may have no values. */
public final class Variable extends Node {
  final Type type;
  final int[] shape;

  /** Empty for a dimension. */
  final List<Variable> dimensions;

  final boolean isDimension;
  final @Nullable DataArray values;

  Variable(String name, Type type, int length, @Nullable DataArray coordinate) {
    super(name);
    this.type = type;
    this.shape = new int[] {length};
    this.dimensions = List.of();
    this.isDimension = true;
    this.values = coordinate;
  }

  Variable(String name, Type type, List<Variable> dimensions, DataArray values) {
    super(name);
    this.type = type;
    this.shape = dimensions.stream().mapToInt(dimension -> dimension.shape[0]).toArray();
    this.dimensions = dimensions;
    this.isDimension = false;
    this.values = values;
  }

  /** Sets the two attributes by which CF describes a variable. */
  public Variable described(String longName, @Nullable String units) {
    with("long_name", longName).with("units", units);
    return this;
  }
}
