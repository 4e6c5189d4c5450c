package org.backwind.linalg;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/**
 * A matrix B that is laid out for many products A·B in which A has only a few rows. OpenBLAS
 * repacks the operands of a large product on every call, which then costs more than the arithmetic.
 * It leaves small untransposed ones as they are, so B is cut once into narrow panels that are each
 * read in order.
 */
public final class Panels<M extends Strided<M, A>, A> implements AutoCloseable {
  private static final int WIDTH = 64;

  /** Times the width and 16 rows, this stays under OpenBLAS's limit of 10⁶ for a small product. */
  private static final int DEPTH = 960;

  /** Past these, in rows of A and entries of B, a product is shared between threads. */
  private static final int FEW_ROWS = 8;

  private static final double SHARED = 2e5;
  private static final int MOST_TASKS = 8;

  /** How numbers are held. */
  private interface Precision<M extends Strided<M, A>, A> {
    M zeros(int rows, int columns);

    A array(int length);

    void store(double[] values, int from, A into);

    void load(A values, double[] into, int from);

    void multiplyAdd(M a, M b, M c, boolean first);
  }

  /** Rows and columns of B from the given ones on. */
  private record Panel<M>(int row, int column, M values) {}

  /** Computes A·B for a fixed number of rows. It belongs to one thread. */
  public interface Multiplier {
    /**
     * Reads each row of A from {@code a[lane][aFrom…]} and writes to {@code
     * product[lane][productFrom…]}.
     */
    void multiply(double[][] a, int aFrom, double[][] product, int productFrom);
  }

  private final Precision<M, A> precision;
  private final M store;
  private final int rows;
  private final int columns;
  private final List<Panel<M>> panels = new ArrayList<>();

  public static Panels<?, ?> inDoubles(Matrix b) {
    return new Panels<>(new Doubles(), b);
  }

  public static Panels<?, ?> inFloats(Matrix b) {
    return new Panels<>(new Floats(), b);
  }

  private Panels(Precision<M, A> precision, Matrix b) {
    this.precision = precision;
    rows = b.rows();
    columns = b.columns();
    int depth = Math.max(1, pieces(rows, (rows + DEPTH - 1) / DEPTH));
    store = precision.zeros(Math.max(1, rows * pieces(columns, WIDTH)), WIDTH);
    Matrix block = Matrix.zeros(depth, WIDTH);
    double[] values = new double[depth * WIDTH];
    A stored = precision.array(values.length);
    int used = 0;
    for (int row = 0; row < rows; row += depth) {
      for (int column = 0; column < columns; column += WIDTH) {
        int height = Math.min(depth, rows - row);
        int width = Math.min(WIDTH, columns - column);
        Matrix part = block.reshape(height, width);
        part.assign(b.block(row, row + height, column, column + width));
        part.read(0, height, values);
        precision.store(values, 0, stored);
        M panel = store.rows(used, used + height).reshape(height, width);
        panel.write(0, height, stored);
        panels.add(new Panel<>(row, column, panel));
        used += height;
      }
    }
    block.close();
  }

  private static int pieces(int length, int size) {
    return size == 0 ? 0 : (length + size - 1) / size;
  }

  @Override
  public void close() {
    store.close();
  }

  public boolean isEmpty() {
    return panels.isEmpty();
  }

  public Multiplier multiplier(int lanes) {
    if (panels.isEmpty()) {
      return (a, aFrom, product, productFrom) -> {};
    }
    M left = precision.zeros(lanes, rows);
    M result = precision.zeros(lanes, columns);
    List<M> lefts = panels.stream().map(p -> left.columns(p.row, p.row + p.values.rows())).toList();
    List<M> results =
        panels.stream().map(p -> result.columns(p.column, p.column + p.values.columns())).toList();
    A in = precision.array(rows);
    A out = precision.array(columns);
    // Each task has columns of its own, and adds their panels in order.
    int tasks =
        lanes > FEW_ROWS && (double) rows * columns >= SHARED
            ? Math.min(MOST_TASKS, pieces(columns, WIDTH))
            : 1;
    IntConsumer multiplyShare =
        task -> {
          for (int k = 0; k < panels.size(); k++) {
            Panel<M> panel = panels.get(k);
            if (panel.column / WIDTH % tasks == task) {
              precision.multiplyAdd(lefts.get(k), panel.values, results.get(k), panel.row == 0);
            }
          }
        };
    return (a, aFrom, product, productFrom) -> {
      for (int lane = 0; lane < lanes; lane++) {
        precision.store(a[lane], aFrom, in);
        left.putRow(lane, in);
      }
      if (tasks == 1) {
        multiplyShare.accept(0);
      } else {
        Parallel.forEach(tasks, multiplyShare);
      }
      for (int lane = 0; lane < lanes; lane++) {
        result.getRow(lane, out);
        precision.load(out, product[lane], productFrom);
      }
    };
  }

  private static final class Doubles implements Precision<Matrix, double[]> {
    @Override
    public Matrix zeros(int rows, int columns) {
      return Matrix.zeros(rows, columns);
    }

    @Override
    public double[] array(int length) {
      return new double[length];
    }

    @Override
    public void store(double[] values, int from, double[] into) {
      System.arraycopy(values, from, into, 0, into.length);
    }

    @Override
    public void load(double[] values, double[] into, int from) {
      System.arraycopy(values, 0, into, from, values.length);
    }

    @Override
    public void multiplyAdd(Matrix a, Matrix b, Matrix c, boolean first) {
      Blas.gemm(1, a, b, first ? 0 : 1, c);
    }
  }

  private static final class Floats implements Precision<FloatMatrix, float[]> {
    @Override
    public FloatMatrix zeros(int rows, int columns) {
      return FloatMatrix.zeros(rows, columns);
    }

    @Override
    public float[] array(int length) {
      return new float[length];
    }

    @Override
    public void store(double[] values, int from, float[] into) {
      for (int i = 0; i < into.length; i++) {
        into[i] = (float) values[from + i];
      }
    }

    @Override
    public void load(float[] values, double[] into, int from) {
      for (int i = 0; i < values.length; i++) {
        into[from + i] = values[i];
      }
    }

    @Override
    public void multiplyAdd(FloatMatrix a, FloatMatrix b, FloatMatrix c, boolean first) {
      Blas.gemm(1f, a, b, first ? 0f : 1f, c);
    }
  }
}
