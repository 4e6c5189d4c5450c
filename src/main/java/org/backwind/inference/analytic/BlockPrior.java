package org.backwind.inference.analytic;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;
import org.backwind.model.Correlation;
import org.backwind.model.gaussian.Kronecker;
import org.jspecify.annotations.Nullable;

/**
 * A prior with mean zero and covariance B = D·K·D, where D holds the sds and K is an identity but
 * for some correlated blocks. A flat element has an infinite sd.
 */
final class BlockPrior implements Spread {
  /** A run of elements with a correlation, whose matrices are made when they are first needed. */
  record Block(
      int offset,
      int size,
      Correlation correlation,
      double[] lengths,
      Supplier<Kronecker> matrix,
      Supplier<Kronecker> root) {
    static Block of(int offset, int size, Correlation correlation, double[] lengths) {
      return new Block(
          offset,
          size,
          correlation,
          lengths,
          Workspace.lazy(() -> Kronecker.of(correlation, lengths)),
          Workspace.lazy(() -> Kronecker.root(correlation, lengths)));
    }

    Matrix columnsOf(Matrix rows) {
      return rows.columns(offset, offset + size);
    }

    /** The multiplications that applying it costs for each element. */
    double flops() {
      return correlation.factors().stream()
          .mapToDouble(factor -> factor instanceof Correlation.Identity ? 0 : factor.size())
          .sum();
    }
  }

  /** Rows, and their product with B. */
  private record Product(double[] rows, double[] values) {}

  private static final long MOST_REMEMBERED_VALUES = 1 << 21;

  private final double[] sd;
  private final List<Block> blocks;

  /** The prior and the posterior of some totals both start from the same product. */
  private volatile @Nullable Product last;

  /** The sds with flat elements left out, and with flat elements as they are. */
  private final double[] properSd;

  private final double[] scale;

  BlockPrior(double[] sd, List<Block> blocks) {
    this.sd = sd;
    this.blocks = blocks;
    properSd = Arrays.stream(sd).map(s -> Double.isInfinite(s) ? 0 : s).toArray();
    scale = Arrays.stream(sd).map(s -> Double.isInfinite(s) ? 1 : s).toArray();
  }

  int size() {
    return sd.length;
  }

  double sd(int element) {
    return sd[element];
  }

  boolean flat(int element) {
    return Double.isInfinite(sd[element]);
  }

  int[] flats() {
    return IntStream.range(0, size()).filter(this::flat).toArray();
  }

  /** The multiplications that applying the correlations costs, on average over the elements. */
  double flops() {
    return blocks.stream().mapToDouble(block -> block.flops() * block.size).sum() / size();
  }

  IntStream proper() {
    return IntStream.range(0, size()).filter(j -> !flat(j));
  }

  List<Block> blocks() {
    return blocks;
  }

  /** The prior of some elements, in ascending order, that split no block. */
  BlockPrior only(int[] elements) {
    List<Block> kept = new ArrayList<>();
    for (Block b : blocks) {
      int offset = Arrays.binarySearch(elements, b.offset);
      if (offset >= 0) {
        kept.add(new Block(offset, b.size, b.correlation, b.lengths, b.matrix, b.root));
      }
    }
    return new BlockPrior(Arrays.stream(elements).mapToDouble(this::sd).toArray(), kept);
  }

  /** This prior with such elements held at zero. */
  BlockPrior without(int[] elements) {
    if (elements.length == 0) {
      return this;
    }
    double[] rest = sd.clone();
    Arrays.stream(elements).forEach(element -> rest[element] = 0);
    return new BlockPrior(
        rest, blocks.stream().filter(b -> Arrays.binarySearch(elements, b.offset) < 0).toList());
  }

  /** Replaces each row z by Λ·z, where B = Λ·Λᵀ. Flat elements stay as they are. */
  void colour(Matrix rows) {
    blocks.forEach(block -> block.root.get().apply(block.columnsOf(rows)));
    rows.scaleColumns(scale);
  }

  /** Replaces each row f by Λᵀ·f. */
  void colourTransposed(Matrix rows) {
    rows.scaleColumns(scale);
    blocks.forEach(block -> block.root.get().applyTransposed(block.columnsOf(rows)));
  }

  /** Replaces each row f by B·f, where flat elements count as constants. */
  void multiply(Matrix rows) {
    rows.scaleColumns(properSd);
    for (Block block : blocks) {
      if (!block.columnsOf(rows).isZero()) {
        block.matrix.get().apply(block.columnsOf(rows));
      }
    }
    rows.scaleColumns(properSd);
  }

  @Override
  public Matrix covarianceTimes(Matrix rows) {
    boolean remembered =
        !blocks.isEmpty() && (long) rows.rows() * rows.columns() <= MOST_REMEMBERED_VALUES;
    double[] values = remembered ? rows.toArray() : null;
    Product known = last;
    if (known != null && Arrays.equals(known.rows, values)) {
      last = null;
      return Matrix.of(rows.rows(), rows.columns(), known.values);
    }
    Matrix product = rows.copy();
    multiply(product);
    last = values == null ? null : new Product(values, product.toArray());
    return product;
  }

  @Override
  public double[] marginalVariances() {
    return Arrays.stream(sd).map(s -> Double.isInfinite(s) ? Double.NaN : s * s).toArray();
  }

  @Override
  public double[] variance(Matrix rows) {
    try (Matrix product = covarianceTimes(rows)) {
      double[] variance = rows.rowProducts(product);
      improper(rows).forEach(i -> variance[i] = Double.NaN);
      return variance;
    }
  }

  @Override
  public Matrix covariance(Matrix rows) {
    try (Matrix product = covarianceTimes(rows)) {
      Matrix covariance = Tiled.symmetricProduct(rows, product);
      double[] exists = new double[rows.rows()];
      Arrays.fill(exists, 1);
      improper(rows).forEach(i -> exists[i] = Double.NaN);
      covariance.scaleColumns(exists);
      covariance.scaleRows(exists);
      return covariance;
    }
  }

  /** The rows that depend on a flat element, and so have no prior variance. */
  private IntStream improper(Matrix rows) {
    int[] flats = flats();
    return IntStream.range(0, rows.rows())
        .filter(i -> Arrays.stream(flats).anyMatch(j -> rows.get(i, j) != 0));
  }
}
