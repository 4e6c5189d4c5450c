package org.backwind.linalg;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A matrix B that is laid out, in the heap, for many products with a few vectors (lanes) at a time.
 * It is held as {@link Strips} both ways round, so that products with B and with Bᵀ both skip its
 * zeros. BLAS can neither skip them nor read entries that are narrower than its sums.
 *
 * @param <A> the type of array that holds a product
 */
public final class Panels<A> {
  /** The entries from which the threads share a product, and in how many tasks. */
  private static final double SHARED = 4e5;

  private static final int TASKS = 4;

  /** Just so many lanes come in groups that have a thread each. */
  private static final int GROUP = 8;

  private final Kernel<A> kernel;
  private final int rows;
  private final Strips<A> plain;
  private final Strips<A> transposed;

  /** B's columns, as the rows of {@code transposed} hold them. */
  private final int[] columnOrder;

  public static Panels<double[]> inDoubles(Matrix b) {
    return new Panels<>(new DoubleKernel(), b, 0);
  }

  /**
   * With the entries rounded to a 65,000th of their range, and sums in floats. Each product leaves
   * out entries whose squares add up to at most {@code negligible}.
   */
  public static Panels<float[]> inFloats(Matrix b, double negligible) {
    return new Panels<>(new FloatKernel(b.largest()), b, negligible);
  }

  private Panels(Kernel<A> kernel, Matrix b, double negligible) {
    this.kernel = kernel;
    rows = b.rows();
    int[] rowOrder = IntStream.range(0, rows).toArray();
    double[][] sizes = Strips.sizes(b, rowOrder, kernel.height());
    plain = new Strips<>(kernel, b, rowOrder, sizes, negligible);
    try (Matrix byColumn = Matrix.zeros(b.columns(), sizes.length);
        Matrix turned = b.t().copy()) {
      for (int s = 0; s < sizes.length; s++) {
        byColumn.t().putRow(s, Arrays.stream(sizes[s]).map(Math::sqrt).toArray());
      }
      columnOrder = RowOrder.arrange(byColumn, new int[b.columns()]);
      double[][] turnedSizes = Strips.sizes(turned, columnOrder, kernel.height());
      transposed = new Strips<>(kernel, turned, columnOrder, turnedSizes, negligible);
    }
  }

  public int rows() {
    return rows;
  }

  /** How many entries a product with B reads. */
  public long entries() {
    return plain.entries();
  }

  /** Multiplies a fixed number of lanes. It belongs to one thread. */
  public final class Multiplier {

    private final int tasks;
    private final A loaded;
    private final Operand<A> byColumn;
    private final A[] byRow;
    private final A[] pulled;
    private final A[] tail;
    private final Operand<A> adjoints;

    public Multiplier(int lanes) {
      int padded = Tiled.pieces(lanes, Kernel.LANES) * Kernel.LANES;
      tasks = lanes != GROUP && entries() >= SHARED ? TASKS : 1;
      loaded = kernel.arrays(1, columnOrder.length)[0];
      byColumn = new Operand<>(kernel, lanes, columnOrder.length);
      byRow = kernel.arrays(padded, rows);
      pulled = kernel.arrays(padded, columnOrder.length);
      tail = kernel.arrays(padded, kernel.height());
      adjoints = new Operand<>(kernel, lanes, rows);
    }

    /** Sets each {@code y[lane]} to B times {@code x[lane][from…]}. */
    public void apply(double[][] x, int from, A[] y) {
      for (int lane = 0; lane < x.length; lane++) {
        kernel.load(x[lane], from, loaded);
        byColumn.set(lane, loaded);
      }
      // The caller's own vectors, followed by any lanes that fill the last group.
      System.arraycopy(y, 0, byRow, 0, x.length);
      plain.multiply(byColumn, byRow, tail, tasks);
    }

    /** Adds Bᵀ times each {@code y[lane]} to {@code x[lane][from…]}. */
    public void pullBack(A[] y, double[][] x, int from) {
      for (int lane = 0; lane < y.length; lane++) {
        adjoints.set(lane, y[lane]);
      }
      transposed.multiply(adjoints, pulled, tail, tasks);
      for (int lane = 0; lane < x.length; lane++) {
        kernel.scatter(pulled[lane], columnOrder, x[lane], from);
      }
    }
  }
}
