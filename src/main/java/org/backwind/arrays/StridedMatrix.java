package org.backwind.arrays;

import java.util.Arrays;
import org.backwind.linalg.MatrixSource;
import org.jspecify.annotations.Nullable;

/**
 * Serves one axis of a stored array as rows. The storage is seen as outer × rows × inner, so a
 * block of rows is one contiguous run for each outer position.
 */
public final class StridedMatrix implements MatrixSource {
  private static final int TILE_RUNS = 16;
  private static final int RUN_ELEMENTS = 4096;
  private static final int BAND_ELEMENTS = 1 << 21;

  /** Rows read ahead for a caller that takes a few at a time. */
  private record Band(int firstRow, double[] values) {}

  private final Elements elements;
  private final int outer;
  private final int rows;
  private final int inner;
  private final int @Nullable [] columnOfStored;
  private final @Nullable String fingerprint;
  private final int bandRows;
  private volatile @Nullable Band band;

  /**
   * @param fingerprint of the array, whatever axis is taken as rows
   */
  public StridedMatrix(
      Elements elements,
      int[] shape,
      boolean fortranOrder,
      int rowAxis,
      @Nullable String fingerprint) {
    // Fortran order is the C order of the reversed shape.
    int[] stored =
        shape.length == 0 ? new int[] {1} : fortranOrder ? Shapes.reversed(shape) : shape;
    int axis = fortranOrder ? stored.length - 1 - rowAxis : rowAxis;
    this.elements = elements;
    this.outer = Math.toIntExact(Shapes.size(Arrays.copyOf(stored, axis)));
    this.rows = stored[axis];
    this.inner = Math.toIntExact(Shapes.size(Arrays.copyOfRange(stored, axis + 1, stored.length)));
    this.columnOfStored =
        fortranOrder && shape.length > 2
            ? Shapes.fortranPositions(Shapes.without(stored, axis))
            : null;
    this.fingerprint = fingerprint == null ? null : fingerprint + "#" + rowAxis;
    this.bandRows = Math.max(1, Math.min(1024, BAND_ELEMENTS / Math.max(1, columns())));
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  public int columns() {
    return Math.multiplyExact(outer, inner);
  }

  @Override
  public @Nullable String fingerprint() {
    return fingerprint;
  }

  @Override
  public void read(int firstRow, int rowCount, double[] into) {
    int columns = columns();
    if (outer == 1 && columnOfStored == null) {
      elements.read((long) firstRow * columns, Math.multiplyExact(rowCount, columns), into, 0);
    } else if (rowCount >= Math.min(rows, bandRows / 8)) {
      gather(firstRow, rowCount, into);
    } else {
      for (int row = firstRow; row < firstRow + rowCount; row++) {
        Band held = bandFrom(row - row % bandRows);
        System.arraycopy(
            held.values,
            (row - held.firstRow) * columns,
            into,
            (row - firstRow) * columns,
            columns);
      }
    }
  }

  private Band bandFrom(int firstRow) {
    Band held = band;
    if (held == null || held.firstRow != firstRow) {
      int rowCount = Math.min(bandRows, rows - firstRow);
      held = new Band(firstRow, new double[rowCount * columns()]);
      gather(firstRow, rowCount, held.values);
      band = held;
    }
    return held;
  }

  private void gather(int firstRow, int rowCount, double[] into) {
    if (columns() == 0) {
      return;
    }
    int tileRows = Math.min(rowCount, Math.max(1, RUN_ELEMENTS / inner));
    int tileRuns = Math.max(1, TILE_RUNS / inner);
    double[] tile = new double[tileRuns * tileRows * inner];
    for (int top = 0; top < rowCount; top += tileRows) {
      int height = Math.min(tileRows, rowCount - top);
      for (int left = 0; left < outer; left += tileRuns) {
        int runs = Math.min(tileRuns, outer - left);
        for (int run = 0; run < runs; run++) {
          long first = ((long) (left + run) * rows + firstRow + top) * inner;
          elements.read(first, height * inner, tile, run * height * inner);
        }
        scatter(tile, runs, height, left * inner, into, top * columns());
      }
    }
  }

  private void scatter(
      double[] tile, int runs, int height, int firstColumn, double[] into, int at) {
    int columns = columns();
    for (int row = 0; row < height; row++) {
      for (int i = 0; i < inner; i++) {
        for (int run = 0; run < runs; run++) {
          int stored = firstColumn + run * inner + i;
          int column = columnOfStored == null ? stored : columnOfStored[stored];
          into[at + row * columns + column] = tile[(run * height + row) * inner + i];
        }
      }
    }
  }
}
