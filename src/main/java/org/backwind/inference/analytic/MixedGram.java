package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.backwind.linalg.Gram;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.Products;
import org.backwind.linalg.RowBlocks;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.Vectors;
import org.backwind.model.gaussian.Affine;
import org.jspecify.annotations.Nullable;

/**
 * The Gram matrix of readings with a few dense columns and many sparse ones, such as a background
 * for each site and day. The whitened [J | c] is split into D + S, where D has the dense terms'
 * columns alone.
 */
final class MixedGram {
  private MixedGram() {}

  /** Its lower triangle, before the weight; null where the split would not halve the work. */
  static @Nullable Matrix of(Readings readings, Gram.Progress progress) {
    Design design = readings.design();
    Map<Boolean, List<Term>> bySparse =
        design.terms().stream().collect(Collectors.partitioningBy(Term::sparse));
    List<Term> dense = Objects.requireNonNull(bySparse.get(false));
    List<Term> sparse = Objects.requireNonNull(bySparse.get(true));
    if (dense.isEmpty() || sparse.isEmpty() || !readings.errors().independent()) {
      return null;
    }
    int n = design.width();
    int[] used =
        dense.stream()
            .map(term -> term.source().slope())
            .flatMapToInt(slope -> IntStream.range(0, slope.entries()).map(slope::column))
            .distinct()
            .sorted()
            .toArray();
    double perRow = sparse.stream().mapToDouble(term -> term.entries() / term.given().rows()).sum();
    double k = used.length;
    if (2 * (k * k + Products.SPARSE_PENALTY * (perRow + 1) * (k + 4 * perRow)) > (double) n * n) {
      return null;
    }
    Affine embedding = new Affine(new double[n], SparseMatrix.selector(used, n).transpose());
    int[] picks = design.picks();
    Design few = new Design(dense, picks, design.known(), n).after(embedding);
    Design many = new Design(sparse, picks, new double[picks.length], n);
    return sum(
        new Readings(few, readings.errors(), 1).whitened(),
        IntStream.concat(Arrays.stream(used), IntStream.of(n)).toArray(),
        SparseMatrix.of(new Readings(many, readings.errors(), 1).whitened()),
        progress);
  }

  /** SᵀS + DᵀD + SᵀD + DᵀS, given the places of D's columns in ascending order. */
  private static Matrix sum(MatrixSource d, int[] places, SparseMatrix s, Gram.Progress progress) {
    Matrix gram = Gram.of(s, rows -> {});
    Matrix own = Gram.of(d, progress);
    double[][] cross = new double[s.columns()][places.length];
    double[] row = new double[places.length];
    RowBlocks.inOrder(
        d,
        0,
        d.rows(),
        (first, count, block) -> {
          for (int i = first; i < first + count; i++) {
            System.arraycopy(block, (i - first) * row.length, row, 0, row.length);
            for (int entry = s.start(i); entry < s.start(i + 1); entry++) {
              Vectors.addScaled(s.value(entry), row, cross[s.column(entry)]);
            }
          }
        });
    for (int a = 0; a < places.length; a++) {
      int i = places[a];
      for (int b = 0; b <= a; b++) {
        gram.add(i, places[b], own.get(a, b));
      }
      for (int j = 0; j < cross.length; j++) {
        gram.add(Math.max(i, j), Math.min(i, j), (i == j ? 2 : 1) * cross[j][a]);
      }
    }
    return gram;
  }
}
