package org.backwind.arrays;

import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Arithmetic on the shapes of arrays. */
public final class Shapes {
  private Shapes() {}

  /** The number of elements, or {@link Long#MAX_VALUE} if that would overflow. */
  public static long size(int... shape) {
    double estimate = Arrays.stream(shape).asDoubleStream().reduce(1, (a, b) -> a * b);
    return estimate > 0x1p62
        ? Long.MAX_VALUE
        : Arrays.stream(shape).asLongStream().reduce(1, (a, b) -> a * b);
  }

  /** The rows of {@link DataArray#matrix()}. */
  public static int rows(int[] shape) {
    return shape.length == 0 ? 1 : shape[0];
  }

  public static int[] without(int[] shape, int axis) {
    return IntStream.range(0, shape.length).filter(i -> i != axis).map(i -> shape[i]).toArray();
  }

  public static int[] reversed(int[] shape) {
    return IntStream.range(0, shape.length).map(i -> shape[shape.length - 1 - i]).toArray();
  }

  /** For each position in C order, the position of the same element in Fortran order. */
  public static int[] fortranPositions(int[] shape) {
    int[] positions = new int[Math.toIntExact(size(shape))];
    for (int position = 0; position < positions.length; position++) {
      int rest = position;
      for (int axis = shape.length - 1; axis >= 0; axis--) {
        positions[position] = positions[position] * shape[axis] + rest % shape[axis];
        rest /= shape[axis];
      }
    }
    return positions;
  }

  /** Such as "3 × 4". */
  public static String describe(int[] shape) {
    return shape.length == 0
        ? "1"
        : Arrays.stream(shape).mapToObj(Integer::toString).collect(Collectors.joining(" × "));
  }
}
