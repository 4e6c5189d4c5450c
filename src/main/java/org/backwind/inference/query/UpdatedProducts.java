package org.backwind.inference.query;

import java.util.IdentityHashMap;
import java.util.stream.IntStream;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.RowBlocks;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.Vectors;
import org.backwind.model.simulation.HeapProducts;

/**
 * Multiplies sensitivities by vectors, as {@link HeapProducts} does. An intervention mostly changes
 * a few elements, so a second product with a matrix takes only the columns that differ from the
 * first.
 */
final class UpdatedProducts {
  private record Known(double[] vectors, double[] product) {}

  private final IdentityHashMap<MatrixSource, Known> first = new IdentityHashMap<>();

  /** Callers do not write to the result. */
  double[] of(MatrixSource matrix, double[] vectors) {
    Known known = first.get(matrix);
    if (known == null || known.vectors.length != vectors.length) {
      double[] product = HeapProducts.of(matrix, vectors);
      first.put(matrix, new Known(vectors, product));
      return product;
    }
    int width = matrix.columns();
    boolean[] differs = new boolean[width];
    for (int at = 0; at < vectors.length; at += width) {
      for (int j = 0; j < width; j++) {
        differs[j] |= vectors[at + j] != known.vectors[at + j];
      }
    }
    int[] changed = IntStream.range(0, width).filter(j -> differs[j]).toArray();
    if (changed.length == 0) {
      return known.product;
    } else if (changed.length > width / 4 || matrix instanceof SparseMatrix) {
      return HeapProducts.of(matrix, vectors);
    }
    SparseMatrix picks = SparseMatrix.selector(changed, width);
    double[] columns = new double[Math.multiplyExact(matrix.rows(), changed.length)];
    RowBlocks.forEach(
        matrix,
        0,
        matrix.rows(),
        (top, count, block) -> {
          for (int i = 0, k = top * changed.length; i < count; i++) {
            for (int j : changed) {
              columns[k++] = block[i * width + j];
            }
          }
        });
    double[] product =
        HeapProducts.of(
            MatrixSource.of(matrix.rows(), changed.length, columns),
            HeapProducts.of(picks, Vectors.difference(vectors, known.vectors)));
    Vectors.addScaled(1, known.product, product);
    return product;
  }
}
