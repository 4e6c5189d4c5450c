package org.backwind.linalg;

/** Reads a source on all cores, in blocks of rows that fit a core's cache. */
public final class RowBlocks {
  private static final int BLOCK_VALUES = 1 << 15;
  private static final int BLOCKS_PER_TASK = 16;

  private RowBlocks() {}

  /** Receives blocks in any order, from any thread. It may overwrite the values. */
  @FunctionalInterface
  public interface Visitor {
    void visit(int firstRow, int rowCount, double[] values);
  }

  /** Visits the rows {@code [from, to)}. */
  public static void forEach(MatrixSource source, int from, int to, Visitor visitor) {
    int height = height(source);
    Parallel.forRanges(
        to - from,
        height * BLOCKS_PER_TASK,
        (start, end) -> inOrder(source, from + start, from + end, visitor));
  }

  /** Visits the rows {@code [from, to)} in order, on the calling thread. */
  public static void inOrder(MatrixSource source, int from, int to, Visitor visitor) {
    int height = Math.min(height(source), to - from);
    double[] values = new double[height * source.columns()];
    for (int first = from; first < to; first += height) {
      Parallel.checkCancelled();
      int count = Math.min(height, to - first);
      source.read(first, count, values);
      visitor.visit(first, count, values);
    }
  }

  private static int height(MatrixSource source) {
    return Math.max(1, BLOCK_VALUES / Math.max(1, source.columns()));
  }
}
