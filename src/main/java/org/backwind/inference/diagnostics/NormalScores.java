package org.backwind.inference.diagnostics;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.statistics.distribution.NormalDistribution;

/**
 * Rank normalisation: rank r of n becomes Φ⁻¹((r − 3/8) / (n + 1/4)). Ties share their mean rank.
 */
public final class NormalScores {
  private static final NormalDistribution STANDARD = NormalDistribution.of(0, 1);
  private static final int MOST_TABLES = 16;
  private static final Map<Integer, double[]> TABLES = new ConcurrentHashMap<>();

  private NormalScores() {}

  /** Writes each value's score to the position that the value came from. */
  public static void write(Ordering ordering, double[] into) {
    double[] sorted = ordering.sorted();
    int[] positions = ordering.positions();
    double[] table = table(sorted.length);
    // A rejected move makes a tie, too often and too randomly for a branch.
    int[] firsts = new int[sorted.length];
    for (int i = 1; i < sorted.length; i++) {
      firsts[i] = Math.max(firsts[i - 1], sorted[i] == sorted[i - 1] ? 0 : i);
    }
    for (int i = sorted.length - 1, last = i; i >= 0; i--) {
      into[positions[i]] = table[firsts[i] + last];
      last = firsts[i] == i ? i - 1 : last;
    }
  }

  /** The scores of the ranks 1, 1.5, 2, … n. */
  private static double[] table(int n) {
    if (TABLES.size() > MOST_TABLES) {
      TABLES.clear();
    }
    return TABLES.computeIfAbsent(
        n,
        key -> {
          double[] table = new double[2 * n - 1];
          for (int k = 0; k < n; k++) {
            table[k] = STANDARD.inverseCumulativeProbability((k / 2.0 + 0.625) / (n + 0.25));
            table[table.length - 1 - k] = -table[k];
          }
          return table;
        });
  }
}
