package org.backwind.linalg;

import java.util.stream.IntStream;

/** Products of a source, sparse or streamed, with a batch of vectors that are held as rows. */
public final class Products {
  private static final int BLOCK_VALUES = 1 << 20;
  private static final int LEAST_BLOCK_ROWS = 64;
  private static final int VECTORS_PER_TASK = 12;

  /** BLAS does this many multiplications in the time of one through a sparse index. */
  public static final int SPARSE_PENALTY = 20;

  private Products() {}

  /** The rows a·v. */
  public static Matrix times(MatrixSource a, Matrix vectors) {
    Matrix result = Matrix.zeros(vectors.rows(), a.rows());
    if (a instanceof SparseMatrix sparse && staysSparse(sparse, vectors)) {
      sparse(sparse, vectors, result, false);
    } else {
      stream(
          a, (block, from, to) -> Tiled.gemm(1, vectors, block.t(), 0, result.columns(from, to)));
    }
    return result;
  }

  /** The rows aᵀ·v. */
  public static Matrix transposeTimes(MatrixSource a, Matrix vectors) {
    Matrix result = Matrix.zeros(vectors.rows(), a.columns());
    if (a instanceof SparseMatrix sparse && staysSparse(sparse, vectors)) {
      sparse(sparse, vectors, result, true);
    } else {
      stream(a, (block, from, to) -> Tiled.gemm(1, vectors.columns(from, to), block, 1, result));
    }
    return result;
  }

  /** Receives the rows {@code [from, to)} of a source, which it may overwrite. */
  @FunctionalInterface
  public interface BlockTask {
    void run(Matrix block, int from, int to);
  }

  /** Hands a source's rows to a task in order, in blocks that suit BLAS. */
  public static void stream(MatrixSource a, BlockTask task) {
    int height = Math.max(LEAST_BLOCK_ROWS, BLOCK_VALUES / Math.max(1, a.columns()));
    try (Matrix buffer = Matrix.zeros(Math.min(height, a.rows()), a.columns())) {
      for (int from = 0; from < a.rows(); from += height) {
        Matrix block = buffer.rows(0, Math.min(height, a.rows() - from));
        block.load(a, from);
        task.run(block, from, from + block.rows());
      }
    }
  }

  private static boolean staysSparse(SparseMatrix a, Matrix vectors) {
    // Filling in the zeros costs about as much as two passes through the index.
    double dense = (double) a.rows() * a.columns() * (vectors.rows() + 2 * SPARSE_PENALTY);
    return (double) a.entries() * vectors.rows() * SPARSE_PENALTY <= dense;
  }

  private static void sparse(SparseMatrix a, Matrix vectors, Matrix result, boolean transposed) {
    boolean small =
        (double) (a.entries() + a.rows() + a.columns()) * vectors.rows() < BLOCK_VALUES / 8.0;
    // Where the threads can share the rows, they do so, and the matrix is read once.
    int rowTasks = transposed ? 1 : 1 + a.entries() / BLOCK_VALUES;
    int groups = rowTasks > 1 ? 1 : 2;
    Parallel.forRanges(
        vectors.rows(),
        small ? BLOCK_VALUES : Math.min(VECTORS_PER_TASK, Tiled.pieces(vectors.rows(), groups)),
        (from, to) -> {
          double[][] in = new double[to - from][];
          double[][] out = new double[to - from][result.columns()];
          for (int v = from; v < to; v++) {
            in[v - from] = vectors.getRow(v);
          }
          // A row stays in cache while all the vectors meet it.
          if (transposed) {
            for (int i = 0; i < a.rows(); i++) {
              for (int v = 0; v < in.length; v++) {
                a.addRow(i, in[v][i], out[v]);
              }
            }
          } else {
            Parallel.forRanges(
                a.rows(),
                Math.max(1, Tiled.pieces(a.rows(), rowTasks)),
                (top, bottom) -> IntStream.range(top, bottom).forEach(i -> a.dots(i, in, out)));
          }
          for (int v = from; v < to; v++) {
            result.putRow(v, out[v - from]);
          }
        });
  }
}
