package org.backwind.inference.diagnostics;

import java.util.Arrays;

/**
 * Finite values in ascending order, with where each came from. The JDK cannot sort doubles with
 * their positions, and its sort is several times slower than these two radix passes.
 */
public record Ordering(double[] sorted, int[] positions) {
  private static final int INSERTION_LIMIT = 24;

  public static Ordering of(double[] values) {
    Ordering ordering = new Ordering(values.clone(), new int[values.length]);
    for (int i = 0; i < values.length; i++) {
      ordering.positions[i] = i;
    }
    ordering.sort(0, values.length);
    return ordering;
  }

  int size() {
    return sorted.length;
  }

  /** Interpolates between order statistics, as NumPy does by default. */
  public double quantile(double p) {
    double at = p * (size() - 1);
    int below = (int) at;
    int above = Math.min(below + 1, size() - 1);
    return sorted[below] + (at - below) * (sorted[above] - sorted[below]);
  }

  /** Only the values from the first {@code count} positions. */
  Ordering first(int count) {
    if (count == size()) {
      return this;
    }
    Ordering kept = new Ordering(new double[count], new int[count]);
    for (int i = 0, k = 0; k < count; i++) {
      if (positions[i] < count) {
        kept.sorted[k] = sorted[i];
        kept.positions[k++] = positions[i];
      }
    }
    return kept;
  }

  /** The distances from the median, by merging the two halves. */
  Ordering folded() {
    int n = size();
    double median = (sorted[(n - 1) / 2] + sorted[n / 2]) / 2;
    Ordering folded = new Ordering(new double[n], new int[n]);
    int low = 0;
    int high = n - 1;
    for (int k = n - 1; k >= 0; k--) {
      // The sign bit chooses the end, since a branch here is mispredicted half of the time.
      double excess = Math.abs(median - sorted[low]) - Math.abs(sorted[high] - median);
      int fromHigh = (int) (Double.doubleToRawLongBits(excess) >>> 63);
      int taken = low + fromHigh * (high - low);
      folded.sorted[k] = Math.abs(sorted[taken] - median);
      folded.positions[k] = positions[taken];
      high -= fromHigh;
      low += 1 - fromHigh;
    }
    return folded;
  }

  /**
   * Orders a range by its place on a fine linear grid, then each cell that holds several values.
   */
  private void sort(int from, int to) {
    int n = to - from;
    double least = sorted[from];
    double greatest = least;
    for (int i = from; i < to; i++) {
      least = sorted[i] < least ? sorted[i] : least;
      greatest = sorted[i] > greatest ? sorted[i] : greatest;
    }
    if (least == greatest) {
      return;
    }
    int bits = Math.min(12, (Integer.SIZE - Integer.numberOfLeadingZeros(n) + 8) / 2);
    double cellsPerUnit = ((1 << (2 * bits)) - 1) / (greatest - least);
    if (n <= INSERTION_LIMIT || cellsPerUnit == 0 || Double.isInfinite(cellsPerUnit)) {
      insertionSort(from, to);
      return;
    }
    long[] keys = new long[n];
    for (int i = 0; i < n; i++) {
      keys[i] = (long) (int) ((sorted[from + i] - least) * cellsPerUnit) << Integer.SIZE | i;
    }
    long[] spare = new long[n];
    radixPass(keys, spare, Integer.SIZE, bits);
    radixPass(spare, keys, Integer.SIZE + bits, bits);
    double[] values = Arrays.copyOfRange(sorted, from, to);
    int[] origins = Arrays.copyOfRange(positions, from, to);
    for (int i = 0; i < n; i++) {
      sorted[from + i] = values[(int) keys[i]];
      positions[from + i] = origins[(int) keys[i]];
    }
    for (int i = 1, start = 0; i <= n; i++) {
      if (i == n || (keys[i] ^ keys[start]) >>> Integer.SIZE != 0) {
        if (i - start > 1) {
          sort(from + start, from + i);
        }
        start = i;
      }
    }
  }

  private static void radixPass(long[] keys, long[] into, int shift, int bits) {
    int mask = (1 << bits) - 1;
    int[] starts = new int[mask + 2];
    for (long key : keys) {
      starts[((int) (key >>> shift) & mask) + 1]++;
    }
    for (int digit = 0; digit <= mask; digit++) {
      starts[digit + 1] += starts[digit];
    }
    for (long key : keys) {
      into[starts[(int) (key >>> shift) & mask]++] = key;
    }
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      double value = sorted[i];
      int position = positions[i];
      int j = i;
      for (; j > from && sorted[j - 1] > value; j--) {
        sorted[j] = sorted[j - 1];
        positions[j] = positions[j - 1];
      }
      sorted[j] = value;
      positions[j] = position;
    }
  }
}
