package org.backwind.linalg;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A matrix in compressed sparse rows, in the heap. The entries of a row may come in any order, and
 * repeated ones add up, as in scipy.sparse.
 */
public final class SparseMatrix implements MatrixSource {
  private static final int SCANNED_PER_TASK = 1 << 19;

  private final int rows;
  private final int width;
  private final int[] starts;
  private final int[] columns;
  private final double[] values;
  private final @Nullable String fingerprint;

  /**
   * Takes the arrays as they are, without copying or checking them.
   *
   * @param starts for each row the position of its first entry, and then the number of entries
   */
  public SparseMatrix(
      int rows,
      int width,
      int[] starts,
      int[] columns,
      double[] values,
      @Nullable String fingerprint) {
    this.rows = rows;
    this.width = width;
    this.starts = starts;
    this.columns = columns;
    this.values = values;
    this.fingerprint = fingerprint;
  }

  /** The matrix whose row i has a 1 in column {@code picks[i]}. */
  public static SparseMatrix selector(int[] picks, int width) {
    double[] ones = new double[picks.length];
    Arrays.fill(ones, 1);
    int[] starts = IntStream.rangeClosed(0, picks.length).toArray();
    return new SparseMatrix(picks.length, width, starts, picks, ones, null);
  }

  public static SparseMatrix zeros(int rows, int width) {
    return new SparseMatrix(rows, width, new int[rows + 1], new int[0], new double[0], null);
  }

  /** The matrix whose rows a function adds, in order, to an empty row. */
  public static SparseMatrix ofRows(int rows, int width, ObjIntConsumer<SparseRow> filler) {
    SparseBuilder builder = new SparseBuilder(rows);
    SparseRow row = new SparseRow(width);
    for (int i = 0; i < rows; i++) {
      Parallel.checkCancelled();
      filler.accept(row, i);
      for (int column : row.sortedColumns()) {
        builder.add(column, row.at(column));
      }
      builder.endRow();
      row.clear();
    }
    return builder.build(width);
  }

  /** The rows of all the parts, in order. */
  public static SparseMatrix stack(List<SparseMatrix> parts, int width) {
    SparseBuilder builder = new SparseBuilder(parts.stream().mapToInt(SparseMatrix::rows).sum());
    for (SparseMatrix part : parts) {
      for (int i = 0; i < part.rows; i++) {
        for (int entry = part.starts[i]; entry < part.starts[i + 1]; entry++) {
          builder.add(part.columns[entry], part.values[entry]);
        }
        builder.endRow();
      }
    }
    return builder.build(width);
  }

  /** The source itself if it is sparse, else a copy without its zeros. */
  public static SparseMatrix of(MatrixSource source) {
    return Objects.requireNonNull(ifAtMost(source, Integer.MAX_VALUE));
  }

  /** As {@link #of}, but null as soon as a copy turns out to have more than so many entries. */
  public static @Nullable SparseMatrix ifAtMost(MatrixSource source, long entries) {
    if (source instanceof SparseMatrix sparse) {
      return sparse;
    }
    int width = source.columns();
    int height = Math.max(1, SCANNED_PER_TASK / Math.max(1, width));
    SparseBuilder[] parts = new SparseBuilder[Tiled.pieces(source.rows(), height)];
    AtomicLong found = new AtomicLong();
    AtomicBoolean exceeded = new AtomicBoolean();
    Parallel.forRanges(
        source.rows(),
        height,
        (from, to) -> {
          if (!exceeded.get()) {
            SparseBuilder part = scan(source, from, to);
            parts[from / height] = part;
            exceeded.compareAndSet(false, found.addAndGet(part.size()) > entries);
          }
        });
    return exceeded.get() ? null : SparseBuilder.join(List.of(parts), width, source.fingerprint());
  }

  private static SparseBuilder scan(MatrixSource source, int from, int to) {
    int width = source.columns();
    SparseBuilder part = new SparseBuilder(to - from);
    RowBlocks.inOrder(
        source,
        from,
        to,
        (first, count, block) -> {
          for (int i = 0; i < count; i++) {
            for (int j = 0; j < width; j++) {
              part.add(j, block[i * width + j]);
            }
            part.endRow();
          }
        });
    return part;
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  public int columns() {
    return width;
  }

  @Override
  public @Nullable String fingerprint() {
    return fingerprint;
  }

  public int entries() {
    return starts[rows] - starts[0];
  }

  /** Row i holds the entries from {@code start(i)} up to {@code start(i + 1)}. */
  public int start(int row) {
    return starts[row];
  }

  public int column(int entry) {
    return columns[entry];
  }

  public double value(int entry) {
    return values[entry];
  }

  @Override
  public void read(int firstRow, int rowCount, double[] into) {
    Arrays.fill(into, 0, rowCount * width, 0);
    for (int i = 0; i < rowCount; i++) {
      for (int entry = starts[firstRow + i]; entry < starts[firstRow + i + 1]; entry++) {
        into[i * width + columns[entry]] += values[entry];
      }
    }
  }

  /** A copy of the given rows. */
  public SparseMatrix select(int[] picks) {
    return ofRows(picks.length, width, (row, i) -> row.add(1, this, picks[i]));
  }

  public double[] times(double[] vector) {
    double[] product = new double[rows];
    Parallel.forRanges(
        rows,
        Math.max(1, Tiled.pieces(rows, 1 + entries() / SCANNED_PER_TASK)),
        (from, to) -> {
          for (int i = from; i < to; i++) {
            product[i] = dot(i, vector);
          }
        });
    return product;
  }

  public double dot(int row, double[] vector) {
    return dot(row, vector, 0);
  }

  /** A row times {@code vector[from…]}. */
  public double dot(int row, double[] vector, int from) {
    double even = 0;
    double odd = 0;
    int entry = starts[row];
    for (; entry + 1 < starts[row + 1]; entry += 2) {
      even += values[entry] * vector[from + columns[entry]];
      odd += values[entry + 1] * vector[from + columns[entry + 1]];
    }
    return even
        + odd
        + (entry < starts[row + 1] ? values[entry] * vector[from + columns[entry]] : 0);
  }

  /** Sets {@code into[v][row]} to the row times {@code vectors[v]}, reading it once for four. */
  void dots(int row, double[][] vectors, double[][] into) {
    int v = 0;
    for (; v + 3 < vectors.length; v += 4) {
      double[] w = vectors[v], x = vectors[v + 1], y = vectors[v + 2], z = vectors[v + 3];
      double a = 0, b = 0, c = 0, d = 0;
      for (int entry = starts[row], end = starts[row + 1]; entry < end; entry++) {
        double value = values[entry];
        int column = columns[entry];
        a += value * w[column];
        b += value * x[column];
        c += value * y[column];
        d += value * z[column];
      }
      into[v][row] = a;
      into[v + 1][row] = b;
      into[v + 2][row] = c;
      into[v + 3][row] = d;
    }
    for (; v < vectors.length; v++) {
      into[v][row] = dot(row, vectors[v]);
    }
  }

  /** Adds a multiple of a row to a dense vector. */
  public void addRow(int row, double factor, double[] into) {
    for (int entry = starts[row]; factor != 0 && entry < starts[row + 1]; entry++) {
      into[columns[entry]] += factor * values[entry];
    }
  }

  /** Adds one row of this·other to a dense vector. */
  public void addRowOfProduct(int row, SparseMatrix other, double[] into) {
    for (int entry = starts[row]; entry < starts[row + 1]; entry++) {
      other.addRow(columns[entry], values[entry], into);
    }
  }

  /** The first column of a matrix that is an identity between columns of zeros, or else −1. */
  public int identityOffset() {
    for (int i = 0; i < rows; i++) {
      int entry = starts[i];
      if (starts[i + 1] != entry + 1
          || values[entry] != 1
          || columns[entry] != columns[starts[0]] + i) {
        return -1;
      }
    }
    return rows == 0 ? -1 : columns[starts[0]];
  }

  public SparseMatrix transpose() {
    int[] next = new int[width + 1];
    for (int entry = starts[0]; entry < starts[rows]; entry++) {
      next[columns[entry] + 1]++;
    }
    for (int j = 0; j < width; j++) {
      next[j + 1] += next[j];
    }
    SparseMatrix t =
        new SparseMatrix(
            width, rows, next.clone(), new int[entries()], new double[entries()], null);
    for (int i = 0; i < rows; i++) {
      for (int entry = starts[i]; entry < starts[i + 1]; entry++) {
        int at = next[columns[entry]]++;
        t.columns[at] = i;
        t.values[at] = values[entry];
      }
    }
    return t;
  }

  public SparseMatrix times(SparseMatrix other) {
    return ofRows(
        rows,
        other.width,
        (row, i) -> {
          for (int entry = starts[i]; entry < starts[i + 1]; entry++) {
            row.add(values[entry], other, columns[entry]);
          }
        });
  }
}
