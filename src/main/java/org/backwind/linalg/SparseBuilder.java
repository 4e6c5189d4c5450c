package org.backwind.linalg;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects the entries of a {@link SparseMatrix}, row after row, and leaves out zeros. */
public final class SparseBuilder {
  private final int[] starts;
  private int[] columns = new int[16];
  private double[] values = new double[16];
  private int rows;
  private int size;

  public SparseBuilder(int rows) {
    starts = new int[rows + 1];
  }

  int size() {
    return size;
  }

  public void add(int column, double value) {
    if (value != 0) {
      if (size == values.length) {
        columns = Arrays.copyOf(columns, Math.multiplyExact(size, 2));
        values = Arrays.copyOf(values, columns.length);
      }
      columns[size] = column;
      values[size++] = value;
    }
  }

  public void endRow() {
    starts[++rows] = size;
  }

  public SparseMatrix build(int width) {
    return join(List.of(this), width, null);
  }

  /** The rows of all the parts, in order. */
  static SparseMatrix join(List<SparseBuilder> parts, int width, @Nullable String fingerprint) {
    int[] starts = new int[parts.stream().mapToInt(part -> part.rows).sum() + 1];
    int[] columns = new int[Math.toIntExact(parts.stream().mapToLong(part -> part.size).sum())];
    double[] values = new double[columns.length];
    int row = 0;
    for (SparseBuilder part : parts) {
      int at = starts[row];
      System.arraycopy(part.columns, 0, columns, at, part.size);
      System.arraycopy(part.values, 0, values, at, part.size);
      for (int i = 1; i <= part.rows; i++) {
        starts[++row] = at + part.starts[i];
      }
    }
    return new SparseMatrix(row, width, starts, columns, values, fingerprint);
  }
}
