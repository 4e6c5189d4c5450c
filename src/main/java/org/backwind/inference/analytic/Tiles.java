package org.backwind.inference.analytic;

import java.util.Arrays;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.SparseRow;

/**
 * A {@link Band} of some matrix, as one dense tile for each slab. Rows count in the band's order.
 */
final class Tiles implements AutoCloseable {
  private static final int LONGEST_RUN = 512;

  private final Band band;

  /** The tiles, one above the other. */
  private final Matrix all;

  private final int[] top;

  private Tiles(Band band, Matrix all, int[] top) {
    this.band = band;
    this.all = all;
    this.top = top;
  }

  /** Of J·D, where D holds the prior's sds. */
  static Tiles of(Stack readings, BlockPrior prior, Band band) {
    int count = band.slabs().count();
    int[] top = new int[count + 1];
    for (int t = 0; t < count; t++) {
      top[t + 1] = top[t] + band.height(t);
    }
    Matrix all = Matrix.zeros(top[count], band.slabs().width());
    int[] place = new int[readings.size()];
    Arrays.fill(place, -1);
    for (int k = 0; k < band.order().length; k++) {
      place[band.order()[k]] = k;
    }
    Tiles tiles = new Tiles(band, all, top);
    readings.forEachRow(
        (i, row, constant) -> {
          if (place[i] >= 0) {
            tiles.putRow(place[i], row, prior);
          }
        });
    return tiles;
  }

  /** Entries in neighbouring cells of a slab are written together. */
  private void putRow(int place, SparseRow row, BlockPrior prior) {
    int[] slab = band.slabs().slab();
    int[] cell = band.slabs().cell();
    double[] run = new double[LONGEST_RUN];
    for (int entry = 0, length; entry < row.size(); entry += length) {
      int t = slab[row.column(entry)];
      int first = cell[row.column(entry)];
      int most = Math.min(LONGEST_RUN, row.size() - entry);
      for (length = 0; length < most; length++) {
        int j = row.column(entry + length);
        if (slab[j] != t || cell[j] != first + length) {
          break;
        }
        run[length] = row.value(entry + length) * prior.sd(j);
      }
      if (t >= 0) {
        int at = top[t] + place - band.first()[t];
        if (length == 1) {
          all.set(at, first, run[0]);
        } else {
          all.columns(first, first + length).putRow(at, run, 0);
        }
      }
    }
  }

  Matrix all() {
    return all;
  }

  Tiles copy() {
    return new Tiles(band, all.copy(), top);
  }

  /** A view of some cells of every slab. */
  Tiles cells(int from, int to) {
    return new Tiles(band, all.columns(from, to), top);
  }

  /** The rows {@code [from, to)} of slab t. */
  Matrix tile(int t, int from, int to) {
    int shift = top[t] - band.first()[t];
    return all.rows(from + shift, to + shift);
  }

  void getRow(int t, int row, double[] into) {
    all.getRow(row + top[t] - band.first()[t], into);
  }

  /**
   * Adds to a matrix the rows from {@code from} on of a weighted sum of the tiles, and returns
   * whether any term reaches them.
   */
  boolean addSum(double[] weights, int from, Matrix into) {
    boolean any = false;
    for (int s = 0; s < weights.length; s++) {
      int upper = Math.max(from, band.first()[s]);
      int lower = Math.min(from + into.rows(), band.end()[s]);
      if (upper < lower && weights[s] != 0) {
        any = true;
        Blas.axpy(weights[s], tile(s, upper, lower), into.rows(upper - from, lower - from));
      }
    }
    return any;
  }

  @Override
  public void close() {
    all.close();
  }
}
