package org.backwind.formats;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.stream.DoubleStream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.Elements;

/** Turns stored numbers into the values they stand for: CF's missing data and packed data. */
final class CfNumbers {
  private static final double DEFAULT_FLOAT_FILL = 9.9692099683868690e36;

  /** What netCDF leaves where nothing was written. Any byte may be data. */
  private static final Map<NumberType, Double> DEFAULT_FILL =
      Map.of(
          NumberType.INT16, -32767.0,
          NumberType.UINT16, 65535.0,
          NumberType.INT32, -2147483647.0,
          NumberType.UINT32, 4294967295.0,
          NumberType.INT64, -0x1p63,
          NumberType.UINT64, 0x1p64,
          NumberType.FLOAT32, DEFAULT_FLOAT_FILL,
          NumberType.FLOAT64, DEFAULT_FLOAT_FILL);

  private CfNumbers() {}

  static DataArray decode(Source source, NetcdfVariable variable, NetcdfVariable.Numbers stored) {
    NumberType type = type(variable, stored.type());
    Elements elements = new BinaryElements(stored.bytes(), type, stored.order());
    for (double missing : missing(source, variable, stored.type(), type)) {
      elements = withoutValue(elements, missing);
    }
    double scale = Arrays.stream(numbers(source, variable, "scale_factor")).findFirst().orElse(1);
    double offset = Arrays.stream(numbers(source, variable, "add_offset")).findFirst().orElse(0);
    if (scale != 1 || offset != 0) {
      elements = elements.map(value -> value * scale + offset);
      type = NumberType.FLOAT64;
    }
    return new StoredArray(source, variable.path(), type, elements, variable.shape(), false);
  }

  /** netCDF-3 has no unsigned types and netCDF no booleans, so attributes stand in for them. */
  private static NumberType type(NetcdfVariable variable, NumberType stored) {
    if (stored.bytes == 1 && variable.textAttribute("dtype").equals("bool")) {
      return NumberType.BOOLEAN;
    }
    return stored.kind == 'i' && variable.textAttribute("_Unsigned").equalsIgnoreCase("true")
        ? Objects.requireNonNull(NumberType.of('u', stored.bytes))
        : stored;
  }

  private static double[] missing(
      Source source, NetcdfVariable variable, NumberType stored, NumberType type) {
    double[] fill = numbers(source, variable, "_FillValue");
    if (fill.length == 0) {
      fill = new double[] {DEFAULT_FILL.getOrDefault(type, Double.NaN)};
    }
    return DoubleStream.concat(
            Arrays.stream(fill), Arrays.stream(numbers(source, variable, "missing_value")))
        .filter(value -> !Double.isNaN(value))
        .map(value -> type == NumberType.FLOAT32 ? (float) value : value)
        .map(value -> type != stored && value < 0 ? value + Math.pow(256, type.bytes) : value)
        .distinct()
        .limit(16)
        .toArray();
  }

  private static Elements withoutValue(Elements elements, double missing) {
    return (first, count, into, at) -> {
      elements.read(first, count, into, at);
      for (int i = at; i < at + count; i++) {
        if (into[i] == missing) {
          into[i] = Double.NaN;
        }
      }
    };
  }

  /** Some writers give these attributes as text, such as "-999". */
  private static double[] numbers(Source source, NetcdfVariable variable, String attribute) {
    String text = variable.textAttribute(attribute);
    if (text.isEmpty() || CsvNumbers.isMissing(text)) {
      return variable.numberAttribute(attribute);
    }
    try {
      return new double[] {Double.parseDouble(text)};
    } catch (NumberFormatException e) {
      throw new FormatException(
          source.describe(variable.path()) + " has '" + text + "' as its " + attribute + ".", e);
    }
  }
}
