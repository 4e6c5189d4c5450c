package org.backwind.linalg;

import java.nio.DoubleBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a {@link Matrix}, apart from its arithmetic: row-major, or the transposed view of
 * one. Views share memory with the matrix that they come from. Threads may work on separate parts
 * at once.
 */
public abstract sealed class Strided implements AutoCloseable permits Matrix {
  /** Where the elements lie. {@code stride} separates the rows of the row-major original. */
  record Layout(Memory memory, long offset, int rows, int columns, int stride, boolean transposed) {
    Layout(Memory memory, int rows, int columns) {
      this(memory, 0, rows, columns, Math.max(columns, 1), false);
    }
  }

  final Memory memory;
  final long offset;
  final int stride;
  final boolean transposed;
  private final int rows;
  private final int columns;
  private @Nullable Matrix transpose;

  Strided(Layout layout) {
    memory = layout.memory();
    offset = layout.offset();
    rows = layout.rows();
    columns = layout.columns();
    stride = layout.stride();
    transposed = layout.transposed();
  }

  public final int rows() {
    return rows;
  }

  public final int columns() {
    return columns;
  }

  /** The transpose, as a view that is made once. */
  public final Matrix t() {
    Matrix view = transpose;
    if (view == null) {
      view =
          new Matrix(
              new Layout(
                  memory, offset, /* rows= */ columns, /* columns= */ rows, stride, !transposed));
      transpose = view;
    }
    return view;
  }

  /** A view of the rows {@code [from, to)}. */
  public final Matrix rows(int from, int to) {
    return block(from, to, 0, columns);
  }

  /** A view of the columns {@code [from, to)}. */
  public final Matrix columns(int from, int to) {
    return block(0, rows, from, to);
  }

  public final Matrix block(int fromRow, int toRow, int fromColumn, int toColumn) {
    Objects.checkFromToIndex(fromRow, toRow, rows);
    Objects.checkFromToIndex(fromColumn, toColumn, columns);
    long first = position(fromRow, fromColumn);
    return new Matrix(
        new Layout(memory, first, toRow - fromRow, toColumn - fromColumn, stride, transposed));
  }

  /** Whether the rows follow one another with no gaps. */
  public final boolean contiguous() {
    return !transposed && (stride == columns || rows <= 1);
  }

  /** A view, in another shape, of the leading elements of a contiguous matrix. */
  public final Matrix reshape(int newRows, int newColumns) {
    Objects.checkFromIndexSize(0, (long) newRows * newColumns, (long) rows * columns);
    if (!contiguous()) {
      throw new IllegalStateException("only a contiguous matrix can be reshaped");
    }
    return new Matrix(
        new Layout(memory, offset, newRows, newColumns, Math.max(newColumns, 1), false));
  }

  /** Copies {@code rowCount} rows, row after row, to the start of {@code into}. */
  public final void read(int firstRow, int rowCount, double[] into) {
    transferRows(firstRow, rowCount, into, 0, true);
  }

  /** Fills {@code rowCount} rows, row after row, from the start of {@code values}. */
  public final void write(int firstRow, int rowCount, double[] values) {
    transferRows(firstRow, rowCount, values, 0, false);
  }

  public final void getRow(int row, double[] into) {
    transferRows(row, 1, into, 0, true);
  }

  public final void getRow(int row, double[] into, int at) {
    transferRows(row, 1, into, at, true);
  }

  public final void putRow(int row, double[] values) {
    transferRows(row, 1, values, 0, false);
  }

  public final void putRow(int row, double[] values, int from) {
    transferRows(row, 1, values, from, false);
  }

  /** Frees the memory of this matrix and all its views now, ahead of its {@link Workspace}. */
  @Override
  public final void close() {
    memory.free();
  }

  final long index(int row, int column) {
    return position(Objects.checkIndex(row, rows), Objects.checkIndex(column, columns));
  }

  /** The distance between the elements of a row. */
  final int step() {
    return transposed ? stride : 1;
  }

  private long position(int row, int column) {
    return offset + (transposed ? (long) column * stride + row : (long) row * stride + column);
  }

  private void transferRows(int firstRow, int rowCount, double[] array, int at, boolean toHeap) {
    Objects.checkFromIndexSize(firstRow, rowCount, rows);
    if (contiguous()) {
      transferRun(position(firstRow, 0), array, at, Math.multiplyExact(rowCount, columns), toHeap);
    } else if (transposed) {
      for (int j = 0; j < columns; j++) {
        for (int i = 0; i < rowCount; i++) {
          transferRun(position(firstRow + i, j), array, at + i * columns + j, 1, toHeap);
        }
      }
    } else {
      for (int i = 0; i < rowCount; i++) {
        transferRun(position(firstRow + i, 0), array, at + i * columns, columns, toHeap);
      }
    }
    Blas.keep(this, this, this);
  }

  private void transferRun(long index, double[] array, int at, int count, boolean toHeap) {
    for (int done = 0; done < count; ) {
      int run = Memory.run(index + done, count - done);
      DoubleBuffer page = memory.doubles(index + done);
      if (toHeap) {
        page.get(Memory.within(index + done), array, at + done, run);
      } else {
        page.put(Memory.within(index + done), array, at + done, run);
      }
      done += run;
    }
  }
}
