package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.backwind.arrays.DataArray;
import org.backwind.arrays.NumberArray;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;

/** Adapts the work that a {@link Solver} kept to the same problem with other rows in use. */
final class Reuse {
  /** A Gram matrix loses this factor in accuracy at most when rows are subtracted from it. */
  private static final double MOST_CANCELLED = 100;

  private Reuse() {}

  /** What a solver of the second problem can start from; nothing if it must start afresh. */
  static Map<String, DataArray> of(Problem before, Map<String, DataArray> kept, Problem after) {
    Readings old = before.observed();
    Readings next = after.observed();
    if (old == null || next == null) {
      return Map.of();
    }
    int[] added = difference(next, old);
    int[] removed = difference(old, next);
    DataArray gram = kept.get(Solver.GRAM);
    DataArray factor = kept.get(Solver.FACTOR);
    if (gram != null && old.errors().independent() && added.length + removed.length < next.size()) {
      return Workspace.scoped(
          () ->
              gram(
                  Packed.unpack(gram.numbers(), before.size() + 1),
                  only(next, added),
                  only(old, removed)));
    } else if (factor != null && added.length == 0) {
      int size = before.readings().size();
      int[] rows =
          IntStream.range(0, size)
              .filter(
                  k -> k >= old.size() || Arrays.binarySearch(removed, old.design().picks()[k]) < 0)
              .toArray();
      return Workspace.scoped(() -> factor(Packed.unpack(factor.numbers(), size), rows));
    }
    return Map.of();
  }

  private static Map<String, DataArray> gram(Matrix gram, Readings added, Readings removed) {
    double[] whole = gram.diagonal();
    Blas.axpy(1, NormalEquations.gram(added, rows -> {}), gram);
    Blas.axpy(-1, NormalEquations.gram(removed, rows -> {}), gram);
    boolean accurate =
        IntStream.range(0, whole.length).allMatch(j -> MOST_CANCELLED * gram.get(j, j) >= whole[j]);
    return accurate ? Map.of(Solver.GRAM, NumberArray.vector(Packed.of(gram))) : Map.of();
  }

  /** The covariance of some readings is a block of the covariance of them all. */
  private static Map<String, DataArray> factor(Matrix whole, int[] rows) {
    Matrix picked = Matrix.zeros(rows.length, whole.columns());
    for (int k = 0; k < rows.length; k++) {
      picked.rows(k, k + 1).assign(whole.rows(rows[k], rows[k] + 1));
    }
    Matrix factor = whole.reshape(rows.length, rows.length);
    Tiled.syrk(1, picked, 0, factor);
    return Cholesky.factor(factor)
        ? Map.of(Solver.FACTOR, NumberArray.vector(Packed.of(factor)))
        : Map.of();
  }

  private static int[] difference(Readings some, Readings others) {
    return Arrays.stream(some.design().picks())
        .filter(row -> Arrays.binarySearch(others.design().picks(), row) < 0)
        .toArray();
  }

  /** Some rows of readings with independent errors. */
  private static Readings only(Readings readings, int[] rows) {
    int[] picks = readings.design().picks();
    double[] sd =
        Arrays.stream(rows)
            .mapToDouble(row -> readings.errors().innovationSd(Arrays.binarySearch(picks, row)))
            .toArray();
    return Readings.independent(readings.design().only(rows), sd);
  }
}
