package org.backwind.linalg;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.backwind.model.Layout;
import org.bytedeco.javacpp.DoublePointer;

/** A dense matrix of doubles, off the heap. Its {@link Workspace} frees it, if it is not closed. */
public final class Matrix extends Strided implements MatrixSource {
  /** The side of the squares in which a transpose is copied, so that both sides stay in cache. */
  private static final int TRANSPOSE_TILE = 64;

  private static final int VALUES_PER_TASK = 1 << 18;

  private final DoublePointer pointer;

  Matrix(Layout layout) {
    super(layout);
    pointer = new DoublePointer(memory.start()).position(offset);
  }

  public static Matrix zeros(int rows, int columns) {
    return new Matrix(new Layout(new Memory((long) rows * columns), rows, columns));
  }

  public static Matrix identity(int size) {
    Matrix matrix = zeros(size, size);
    for (int i = 0; i < size; i++) {
      matrix.set(i, i, 1);
    }
    return matrix;
  }

  /** A copy of values that are laid out row after row. */
  public static Matrix of(int rows, int columns, double[] values) {
    Matrix matrix = zeros(rows, columns);
    matrix.write(0, rows, values);
    return matrix;
  }

  /** A copy of a source. */
  public static Matrix of(MatrixSource source) {
    Matrix matrix = zeros(source.rows(), source.columns());
    matrix.load(source, 0);
    return matrix;
  }

  /** A copy of a vector, as one row. */
  public static Matrix row(double... values) {
    return of(1, values.length, values);
  }

  public double get(int row, int column) {
    long index = index(row, column);
    try {
      return memory.doubles(index).get(Memory.within(index));
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  public void set(int row, int column, double value) {
    long index = index(row, column);
    try {
      memory.doubles(index).put(Memory.within(index), value);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  public void add(int row, int column, double value) {
    set(row, column, get(row, column) + value);
  }

  public double[] getRow(int row) {
    double[] values = new double[columns()];
    getRow(row, values);
    return values;
  }

  /** Applies an operation on rows to vectors in the heap, with this matrix as its scratch space. */
  public void transform(Consumer<Matrix> operation, double[][] from, double[][] to) {
    putRows(from);
    operation.accept(this);
    getRows(to);
  }

  /** Sets the leading rows. */
  void putRows(double[][] vectors) {
    for (int row = 0; row < vectors.length; row++) {
      putRow(row, vectors[row]);
    }
  }

  void getRows(double[][] into) {
    for (int row = 0; row < into.length; row++) {
      getRow(row, into[row]);
    }
  }

  /** What an operation on rows makes of one or more vectors. */
  public static double[][] transformed(Consumer<Matrix> operation, double[][] vectors) {
    double[][] results = new double[vectors.length][vectors[0].length];
    try (Matrix rows = zeros(vectors.length, vectors[0].length)) {
      rows.transform(operation, vectors, results);
    }
    return results;
  }

  /** The values, row after row. */
  public double[] toArray() {
    double[] values = new double[Math.multiplyExact(rows(), columns())];
    read(0, rows(), values);
    return values;
  }

  /** A copy of some rows. */
  public Matrix pickRows(int[] picks) {
    Matrix picked = zeros(picks.length, columns());
    for (int k = 0; k < picks.length; k++) {
      Blas.axpy(1, this, picks[k], picked, k);
    }
    return picked;
  }

  public double[] diagonal() {
    double[] values = new double[Math.min(rows(), columns())];
    Arrays.setAll(values, i -> get(i, i));
    return values;
  }

  /** A contiguous copy. */
  public Matrix copy() {
    Matrix copy = zeros(rows(), columns());
    copy.assign(this);
    return copy;
  }

  /** A copy that is a transposed view if this is one, which is quicker to make. */
  public Matrix copyInSameLayout() {
    return transposed ? t().copy().t() : copy();
  }

  /** Takes the values of a matrix of the same shape. */
  public void assign(Matrix source) {
    Blas.checkShapes(source, this);
    if (transposed) {
      t().assign(source.t());
      return;
    } else if (!source.transposed) {
      byRows((from, to) -> Blas.copy(source.rows(from, to), rows(from, to)));
      return;
    }
    Parallel.forRanges(
        columns(),
        TRANSPOSE_TILE * Tiled.pieces(VALUES_PER_TASK / TRANSPOSE_TILE, Math.max(1, rows())),
        (from, to) -> columns(from, to).assignTurned(source.t().rows(from, to)));
  }

  private void assignTurned(Matrix source) {
    int longest = Math.min(rows(), TRANSPOSE_TILE);
    double[] tile = new double[Math.min(columns(), TRANSPOSE_TILE) * longest];
    double[] row = new double[TRANSPOSE_TILE];
    for (int j = 0; j < columns(); j += TRANSPOSE_TILE) {
      int width = Math.min(TRANSPOSE_TILE, columns() - j);
      Matrix target = columns(j, j + width);
      for (int top = 0; top < rows(); top += longest) {
        int height = Math.min(longest, rows() - top);
        source.columns(top, top + height).read(j, width, tile);
        for (int i = 0; i < height; i++) {
          for (int k = 0; k < width; k++) {
            row[k] = tile[k * height + i];
          }
          target.putRow(top + i, row);
        }
      }
    }
  }

  /** Fills this matrix with a source's rows from {@code firstRow} on. */
  public void load(MatrixSource source, int firstRow) {
    RowBlocks.forEach(
        source,
        firstRow,
        firstRow + rows(),
        (first, count, values) -> write(first - firstRow, count, values));
  }

  public void clear() {
    Matrix stored = transposed ? t() : this;
    double[] zeros = new double[stored.columns()];
    for (int i = 0; i < stored.rows(); i++) {
      stored.putRow(i, zeros);
    }
  }

  public void scale(double factor) {
    if (factor != 1) {
      double[] factors = new double[rows()];
      Arrays.fill(factors, factor);
      scaleRows(factors);
    }
  }

  /** Multiplies column j by {@code factors[j]}. */
  public void scaleColumns(double[] factors) {
    if (transposed) {
      t().scaleRows(factors);
      return;
    }
    byRows(
        (from, to) -> {
          double[] row = new double[columns()];
          for (int i = from; i < to; i++) {
            getRow(i, row);
            for (int j = 0; j < row.length; j++) {
              row[j] *= factors[j];
            }
            putRow(i, row);
          }
        });
  }

  /** Multiplies row i by {@code factors[i]}. */
  public void scaleRows(double[] factors) {
    if (transposed) {
      t().scaleColumns(factors);
      return;
    }
    byRows(
        (from, to) -> IntStream.range(from, to).forEach(i -> Blas.scaleRow(factors[i], this, i)));
  }

  /** The inner product of each row with the same row of another matrix. */
  public double[] rowProducts(Matrix other) {
    double[] products = new double[rows()];
    if (transposed && other.transposed) {
      double[] mine = new double[rows()];
      double[] theirs = other == this ? mine : new double[rows()];
      for (int j = 0; j < columns(); j++) {
        t().getRow(j, mine);
        if (other != this) {
          other.t().getRow(j, theirs);
        }
        for (int i = 0; i < products.length; i++) {
          products[i] += mine[i] * theirs[i];
        }
      }
    } else {
      Arrays.setAll(products, i -> Blas.dot(this, i, other, i));
    }
    return products;
  }

  /** The squared length of each row. */
  public double[] rowSquares() {
    return rowProducts(this);
  }

  /** The greatest absolute value. */
  public double largest() {
    return IntStream.range(0, rows()).mapToDouble(i -> Blas.largest(this, i)).max().orElse(0);
  }

  public boolean isZero() {
    return IntStream.range(0, rows()).allMatch(i -> Arrays.stream(getRow(i)).allMatch(v -> v == 0));
  }

  /** Σᵢⱼ aᵢⱼ·bᵢⱼ. */
  public double innerProduct(Matrix other) {
    int size = rows() * columns();
    return Blas.oneRun(this, other)
        ? Blas.dot(reshape(1, size), 0, other.reshape(1, size), 0)
        : Arrays.stream(rowProducts(other)).sum();
  }

  public double sumOfSquares() {
    return innerProduct(this);
  }

  /** Copies the lower triangle onto the upper. */
  public void mirrorLower() {
    Parallel.forRanges(
        rows(),
        4 * TRANSPOSE_TILE,
        (from, to) -> {
          block(0, from, from, to).assign(block(from, to, 0, from).t());
          for (int i = from; i < to; i++) {
            for (int j = from; j < i; j++) {
              set(j, i, get(i, j));
            }
          }
        });
  }

  /** Zeroes all that lies above the diagonal. */
  public void clearUpper() {
    double[] zeros = new double[columns()];
    for (int i = 0; i < Math.min(rows(), columns()); i++) {
      block(i, i + 1, i + 1, columns()).putRow(0, zeros);
    }
  }

  /** Shares a pass over the rows between the cores, if it is long enough to gain by that. */
  private void byRows(Parallel.RangeTask task) {
    Parallel.forRanges(rows(), Math.max(1, VALUES_PER_TASK / Math.max(1, columns())), task);
  }

  DoublePointer pointer() {
    memory.check();
    return pointer;
  }

  DoublePointer pointer(int row) {
    return new DoublePointer(pointer()).position(index(row, 0));
  }
}
