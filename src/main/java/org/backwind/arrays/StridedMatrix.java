package org.backwind.arrays;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.backwind.linalg.MatrixSource;
import org.jspecify.annotations.Nullable;

/**
 * Serves one axis of a stored array as rows. The storage is seen as outer × rows × inner, so a
 * block of rows is one contiguous run for each outer position.
 */
public final class StridedMatrix implements MatrixSource {
  private static final int TILE_RUNS = 32;
  private static final int RUN_ELEMENTS = 4096;
  private static final int BAND_ELEMENTS = 1 << 21;

  /** Keeps a tile's runs from all falling in the same set of the processor's cache. */
  private static final int RUN_PADDING = 8;

  private static final int MOST_BANDS = Runtime.getRuntime().availableProcessors() + 1;

  private final Elements elements;
  private final int outer;
  private final int rows;
  private final int inner;
  private final int @Nullable [] columnOfStored;
  private final @Nullable String fingerprint;
  private final int bandRows;

  /** Rows read ahead for callers that take a few at a time, by their first, least recent first. */
  private final Map<Integer, Lazy<double[]>> bands = new LinkedHashMap<>(16, 0.75f, true);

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
    } else if (rowCount >= Math.min(rows, bandRows / 2)) {
      gather(firstRow, rowCount, into, 0);
    } else {
      for (int row = firstRow; row < firstRow + rowCount; ) {
        int top = row - row % bandRows;
        int count = Math.min(firstRow + rowCount - row, bandRows - (row - top));
        Lazy<double[]> band = revisit(top);
        if (band == null) {
          gather(row, count, into, (row - firstRow) * columns);
        } else {
          System.arraycopy(
              band.get(), (row - top) * columns, into, (row - firstRow) * columns, count * columns);
        }
        row += count;
      }
    }
  }

  /** Null on a first visit, so that a caller who samples scattered rows reads nothing ahead. */
  private synchronized @Nullable Lazy<double[]> revisit(int top) {
    Lazy<double[]> known = bands.putIfAbsent(top, new Lazy<>(() -> band(top)));
    if (bands.size() > MOST_BANDS) {
      bands.remove(bands.keySet().iterator().next());
    }
    return known;
  }

  private double[] band(int top) {
    int rowCount = Math.min(bandRows, rows - top);
    double[] values = new double[rowCount * columns()];
    gather(top, rowCount, values, 0);
    return values;
  }

  private void gather(int firstRow, int rowCount, double[] into, int at) {
    int columns = columns();
    if (columns == 0) {
      return;
    }
    int tileRows = Math.min(rowCount, Math.max(1, RUN_ELEMENTS / inner));
    int tileRuns = Math.max(1, TILE_RUNS / inner);
    int stride = tileRows * inner + RUN_PADDING;
    double[] tile = new double[tileRuns * stride];
    int[] from = new int[tileRuns * inner];
    int[] to = new int[from.length];
    Arrays.setAll(from, k -> k / inner * stride + k % inner);
    for (int top = 0; top < rowCount; top += tileRows) {
      int height = Math.min(tileRows, rowCount - top);
      for (int left = 0; left < outer; left += tileRuns) {
        int runs = Math.min(tileRuns, outer - left);
        for (int run = 0; run < runs; run++) {
          long first = ((long) (left + run) * rows + firstRow + top) * inner;
          elements.read(first, height * inner, tile, run * stride);
        }
        int width = runs * inner;
        for (int k = 0; k < width; k++) {
          to[k] = columnOfStored == null ? left * inner + k : columnOfStored[left * inner + k];
        }
        for (int row = 0; row < height; row++) {
          int source = row * inner;
          int target = at + (top + row) * columns;
          for (int k = 0; k < width; k++) {
            into[target + to[k]] = tile[source + from[k]];
          }
        }
      }
    }
  }
}
