package org.backwind.linalg;

import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Aᵀ·A for a matrix that is read once, by blocks of rows, so that memory does not grow with them.
 */
public final class Gram {
  private static final int CHUNK_ROWS = 2048;
  private static final int BLOCK_ROWS = 512;

  /**
   * Up to this width (32 MB) each thread sums into a matrix of its own, at the full speed of syrk.
   */
  private static final int WIDEST_PRIVATE = 2048;

  private Gram() {}

  /** Hears how many rows are done. */
  @FunctionalInterface
  public interface Progress {
    void rowsDone(int rows);
  }

  /** The number of values that {@link #of} holds besides its result. */
  public static double scratchValues(long width, long rows) {
    boolean chunked = width <= WIDEST_PRIVATE && rows > 2 * CHUNK_ROWS;
    return (double) width
        * (chunked ? Parallel.threads() * (width + BLOCK_ROWS) : Math.min(rows, CHUNK_ROWS));
  }

  /** The lower triangle of Aᵀ·A. */
  public static Matrix of(MatrixSource a, Progress progress) {
    Matrix sum = Matrix.zeros(a.columns(), a.columns());
    if (a instanceof SparseMatrix sparse && staysSparse(sparse)) {
      addSparse(sparse, sum);
    } else if (a.columns() <= WIDEST_PRIVATE && a.rows() > 2 * CHUNK_ROWS) {
      Workspace.run(() -> new Chunks(a, sum, progress).addAll());
    } else {
      try (Matrix buffer = Matrix.zeros(Math.min(CHUNK_ROWS, a.rows()), a.columns())) {
        for (int from = 0; from < a.rows(); from += CHUNK_ROWS) {
          Matrix block = buffer.rows(0, Math.min(CHUNK_ROWS, a.rows() - from));
          block.load(a, from);
          Tiled.syrk(1, block.t(), 1, sum);
          progress.rowsDone(from + block.rows());
        }
      }
    }
    return sum;
  }

  private static boolean staysSparse(SparseMatrix a) {
    double pairs = 0;
    for (int i = 0; i < a.rows(); i++) {
      pairs += Math.pow(a.start(i + 1) - a.start(i), 2);
    }
    return 4 * Products.SPARSE_PENALTY * pairs < (double) a.rows() * a.columns() * a.columns();
  }

  private static void addSparse(SparseMatrix a, Matrix sum) {
    SparseMatrix columns = a.transpose();
    Parallel.forRanges(
        a.columns(),
        BLOCK_ROWS / 4,
        (from, to) -> {
          double[] row = new double[a.columns()];
          for (int j = from; j < to; j++) {
            Arrays.fill(row, 0);
            columns.addRowOfProduct(j, a, row);
            sum.block(j, j + 1, 0, j + 1).putRow(0, row);
          }
        });
  }

  /**
   * Chunks of rows are squared on any thread and added in order, so that rounding is repeatable.
   */
  private static final class Chunks {
    private static final int POLL_MILLIS = 20;

    private final MatrixSource a;
    private final Matrix sum;
    private final Progress progress;
    private final Queue<Matrix> spare = new ConcurrentLinkedQueue<>();
    private int added;

    Chunks(MatrixSource a, Matrix sum, Progress progress) {
      this.a = a;
      this.sum = sum;
      this.progress = progress;
    }

    void addAll() {
      Parallel.forRanges(a.rows(), CHUNK_ROWS, this::add);
    }

    private void add(int from, int to) {
      int width = a.columns();
      Matrix reused = spare.poll();
      Matrix scratch = reused != null ? reused : Matrix.zeros(width + BLOCK_ROWS, width);
      Matrix own = scratch.rows(0, width);
      for (int first = from; first < to; first += BLOCK_ROWS) {
        int top = first;
        Matrix block = scratch.rows(width, width + Math.min(BLOCK_ROWS, to - top));
        RowBlocks.inOrder(
            a,
            top,
            top + block.rows(),
            (row, count, values) -> block.write(row - top, count, values));
        Blas.syrk(1, block.t(), top == from ? 0 : 1, own);
      }
      addInTurn(own, from, to);
      spare.add(scratch);
    }

    private synchronized void addInTurn(Matrix own, int from, int to) {
      while (added != from) {
        Parallel.checkCancelled();
        try {
          wait(POLL_MILLIS);
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
        }
      }
      Blas.axpy(1, own, sum);
      added = to;
      progress.rowsDone(to);
      notifyAll();
    }
  }
}
