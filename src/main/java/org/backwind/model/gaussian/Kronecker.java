package org.backwind.model.gaussian;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Tiled;
import org.backwind.model.Correlation;
import org.jspecify.annotations.Nullable;

/**
 * A Kronecker product of square matrices, the first slowest, that is never multiplied out: each
 * factor acts along its own axis. Any number of threads may apply it at once.
 */
public final class Kronecker implements AutoCloseable {
  /** A larger kernel (256 MB as a triangle) is computed afresh whenever it is applied. */
  public static final int LARGEST_HELD_KERNEL = 8192;

  private static final int LARGEST_FULL_KERNEL = 1024;
  private static final int VALUES_PER_CHUNK = 1 << 21;
  private static final int LEAST_CHUNK_ROWS = 256;

  /** A lone factor is read, or computed, once for each chunk. */
  private static final int LEAST_SINGLE_CHUNK_ROWS = 1536;

  /** One factor. */
  interface Part extends AutoCloseable {
    int size();

    /** b ← F·b, or Fᵀ·b. */
    void multiply(Matrix b, boolean transposed);

    @Override
    default void close() {}
  }

  private final List<Part> parts;

  private Kronecker(List<Part> parts) {
    this.parts = parts;
  }

  /** The correlation matrix K, given the lengths in the order of {@link Correlation#lengths()}. */
  public static Kronecker of(Correlation correlation, double... lengths) {
    return build(
        correlation,
        lengths,
        (factor, length) ->
            factor instanceof Correlation.Kernel kernel && kernel.size() > LARGEST_FULL_KERNEL
                ? new KernelPanels(kernel, length, kernel.size() <= LARGEST_HELD_KERNEL)
                : new Full(Factors.matrix(factor, length)));
  }

  /**
   * A square root S with S·Sᵀ = K. Each factor's root is its Cholesky factor, or has columns of
   * zeros if the factor is singular.
   */
  public static Kronecker root(Correlation correlation, double... lengths) {
    return build(correlation, lengths, Factors::root);
  }

  /**
   * The product of lower triangles, which it shares; of the identity for a factor that has none.
   */
  public static Kronecker ofTriangles(
      Correlation correlation, Function<Correlation.Factor, @Nullable Matrix> triangles) {
    List<Part> parts = new ArrayList<>();
    for (Correlation.Factor factor : correlation.factors()) {
      Matrix triangle = factor instanceof Correlation.Identity ? null : triangles.apply(factor);
      parts.add(triangle == null ? new Unit(factor.size()) : new Triangle(triangle));
    }
    return new Kronecker(parts);
  }

  private static Kronecker build(
      Correlation correlation,
      double[] kernelLengths,
      BiFunction<Correlation.Factor, Double, Part> maker) {
    double[] lengths = Factors.lengths(correlation, kernelLengths);
    List<Part> parts = new ArrayList<>();
    for (Correlation.Factor factor : correlation.factors()) {
      parts.add(
          factor instanceof Correlation.Identity
              ? new Unit(factor.size())
              : maker.apply(factor, lengths[parts.size()]));
    }
    return new Kronecker(parts);
  }

  public int size() {
    return parts.stream().mapToInt(Part::size).reduce(1, Math::multiplyExact);
  }

  /** The product of all factors but one, which shares their matrices. */
  public Kronecker without(int factor) {
    List<Part> rest = new ArrayList<>(parts);
    rest.remove(factor);
    return new Kronecker(rest);
  }

  /** The matrix, which it shares, of a product that has one factor and holds that in memory. */
  public Matrix loneFactor() {
    return ((Held) parts.get(0)).matrix();
  }

  /** Whether it is lower triangular. */
  public boolean triangular() {
    return parts.stream().allMatch(part -> part instanceof Triangle || part instanceof Unit);
  }

  /** Replaces each row v by this·v. */
  public void apply(Matrix vectors) {
    apply(vectors, false);
  }

  /** Replaces each row v by thisᵀ·v. */
  public void applyTransposed(Matrix vectors) {
    apply(vectors, true);
  }

  @Override
  public void close() {
    parts.forEach(Part::close);
  }

  private void apply(Matrix vectors, boolean transposed) {
    int least = parts.size() == 1 ? LEAST_SINGLE_CHUNK_ROWS : LEAST_CHUNK_ROWS;
    int height = Math.max(least, VALUES_PER_CHUNK / Math.max(1, vectors.columns()));
    for (int from = 0; from < vectors.rows(); from += height) {
      Matrix chunk = vectors.rows(from, Math.min(vectors.rows(), from + height));
      if (parts.size() == 1) {
        parts.get(0).multiply(chunk.t(), transposed);
      } else if (chunk.contiguous()) {
        alongEachAxis(chunk, transposed);
      } else {
        try (Matrix copy = chunk.copy()) {
          alongEachAxis(copy, transposed);
          chunk.assign(copy);
        }
      }
    }
  }

  private void alongEachAxis(Matrix vectors, boolean transposed) {
    int slower = vectors.rows();
    int faster = vectors.columns();
    for (Part part : parts) {
      faster /= part.size();
      if (!(part instanceof Unit)) {
        alongAxis(part, vectors.reshape(slower * part.size(), faster), transposed);
      }
      slower *= part.size();
    }
  }

  /** Multiplies each of the slabs that are stacked in a matrix. */
  private static void alongAxis(Part part, Matrix slabs, boolean transposed) {
    int size = part.size();
    int count = slabs.rows() / size;
    int width = slabs.columns();
    if (width == 1) {
      part.multiply(slabs.reshape(count, size).t(), transposed);
    } else if (count > 1 && size > 4 * width) {
      // Narrow slabs are laid side by side, so that the factor is read once for them all.
      try (Matrix wide = Matrix.zeros(size, count * width)) {
        for (int s = 0; s < count; s++) {
          wide.columns(s * width, (s + 1) * width).assign(slabs.rows(s * size, (s + 1) * size));
        }
        part.multiply(wide, transposed);
        for (int s = 0; s < count; s++) {
          slabs.rows(s * size, (s + 1) * size).assign(wide.columns(s * width, (s + 1) * width));
        }
      }
    } else {
      Parallel.forRanges(
          count,
          Math.max(1, VALUES_PER_CHUNK / 8 / (size * width)),
          (from, to) -> {
            for (int s = from; s < to; s++) {
              part.multiply(slabs.rows(s * size, (s + 1) * size), transposed);
            }
          });
    }
  }

  private record Unit(int size) implements Part {
    @Override
    public void multiply(Matrix b, boolean transposed) {}
  }

  /** A factor that is held in memory. */
  interface Held extends Part {
    Matrix matrix();

    @Override
    default int size() {
      return matrix().rows();
    }

    @Override
    default void close() {
      matrix().close();
    }
  }

  record Triangle(Matrix matrix) implements Held {
    @Override
    public void multiply(Matrix b, boolean transposed) {
      Tiled.trmm(transposed ? matrix.t() : matrix, b);
    }
  }

  record Full(Matrix matrix) implements Held {
    @Override
    public void multiply(Matrix b, boolean transposed) {
      try (Matrix before = b.copyInSameLayout()) {
        Tiled.gemm(1, transposed ? matrix.t() : matrix, before, 0, b);
      }
    }
  }
}
