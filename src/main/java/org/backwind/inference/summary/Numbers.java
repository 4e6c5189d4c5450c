package org.backwind.inference.summary;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Numbers as a result gives them: one that does not exist is null, never NaN or infinite. */
public final class Numbers {
  private Numbers() {}

  public static @Nullable Double orNull(double value) {
    return Double.isFinite(value) ? value : null;
  }

  /** A view, so that a large result holds no boxed numbers. */
  public static List<@Nullable Double> list(int size, IntToDoubleFunction values) {
    return new AbstractList<@Nullable Double>() {
      @Override
      public @Nullable Double get(int index) {
        return orNull(values.applyAsDouble(Objects.checkIndex(index, size)));
      }

      @Override
      public int size() {
        return size;
      }
    };
  }

  public static List<@Nullable Double> list(double[] values) {
    return list(values.length, i -> values[i]);
  }

  /** An entry of such a list, with NaN for null. */
  static double at(List<@Nullable Double> values, int index) {
    Double value = values.get(index);
    return value == null ? Double.NaN : value;
  }

  /** So many NaNs. */
  static double[] missing(int size) {
    double[] values = new double[size];
    Arrays.fill(values, Double.NaN);
    return values;
  }
}
