package org.backwind.inference.analytic;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.backwind.linalg.Products;

/**
 * Where J is not zero, slab by slab. With the rows sorted by the slabs that they see, slab t is
 * seen only by the rows from {@code first[t]} up to {@code end[t]}. An observation that sees only
 * the last few time steps makes this a narrow band.
 *
 * @param order the rows that see any slab, sorted, but for the long ones
 * @param longRows those that are left out since they would widen the band, such as annual totals
 */
record Band(Slabs slabs, int[] order, int[] first, int[] end, int[] longRows) {
  /** The most memory that the tiles of a band may take. */
  static final long MOST_BYTES = 4L << 30;

  /**
   * The band of each cut, and the same without its long rows if it has any. The first cut has a
   * single slab. Any others take one pass over J.
   */
  static List<Band> of(Stack readings, List<Slabs> candidates) {
    int[][] lowest = new int[candidates.size()][readings.size()];
    int[][] highest = new int[candidates.size()][readings.size()];
    if (candidates.size() > 1) {
      readings.forEachRow(
          (i, row, constant) -> {
            for (int c = 1; c < candidates.size(); c++) {
              int[] slab = candidates.get(c).slab();
              int low = Integer.MAX_VALUE;
              int high = -1;
              for (int entry = 0; entry < row.size(); entry++) {
                int t = slab[row.column(entry)];
                low = t < 0 ? low : Math.min(low, t);
                high = Math.max(high, t);
              }
              lowest[c][i] = low;
              highest[c][i] = high;
            }
          });
    }
    List<Band> bands = new ArrayList<>();
    for (int c = 0; c < candidates.size(); c++) {
      int[] low = lowest[c];
      int[] high = highest[c];
      bands.add(of(candidates.get(c), low, high, new int[0]));
      int[] seeing = IntStream.range(0, low.length).filter(i -> high[i] >= 0).toArray();
      int[] spans = Arrays.stream(seeing).map(i -> high[i] - low[i] + 1).sorted().toArray();
      int[] longRows =
          Arrays.stream(seeing)
              .filter(i -> high[i] - low[i] + 1 > 2 * spans[spans.length * 3 / 4])
              .toArray();
      if (longRows.length > 0) {
        bands.add(of(candidates.get(c), low, high, longRows));
      }
    }
    return bands;
  }

  private static Band of(Slabs slabs, int[] lowest, int[] highest, int[] longRows) {
    int[] order =
        IntStream.range(0, lowest.length)
            .filter(i -> highest[i] >= 0 && Arrays.binarySearch(longRows, i) < 0)
            .boxed()
            .sorted(Comparator.comparingInt(i -> lowest[i] + highest[i]))
            .mapToInt(i -> i)
            .toArray();
    int[] first = new int[slabs.count()];
    int[] end = new int[slabs.count()];
    for (int k = 0; k < order.length; k++) {
      for (int t = lowest[order[k]]; t <= highest[order[k]]; t++) {
        first[t] = end[t] == 0 ? k : first[t];
        end[t] = k + 1;
      }
    }
    return new Band(slabs, order, first, end, longRows);
  }

  int height(int slab) {
    return end[slab] - first[slab];
  }

  double values() {
    return IntStream.range(0, slabs.count()).mapToDouble(this::height).sum() * slabs.width();
  }

  double bytes() {
    return values() * Double.BYTES * (slabs.block() == null ? 1 : 2);
  }

  double flops() {
    double count = slabs.count();
    if (!slabs.coupled()) {
      double squares =
          IntStream.range(0, slabs.count()).mapToDouble(t -> Math.pow(height(t), 2)).sum();
      return 2 * values() * (slabs.innerFlops() + 4 * Products.SPARSE_PENALTY)
          + 2 * squares * slabs.width();
    }
    return 2 * values() * (slabs.innerFlops() + order.length + Products.SPARSE_PENALTY * count)
        + 2
            * count
            * count
            * slabs.width()
            * (slabs.exponentialInTime() ? 4 * Products.SPARSE_PENALTY : count);
  }
}
