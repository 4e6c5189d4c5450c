package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.backwind.linalg.Blas;
import org.backwind.linalg.LaneProducts;
import org.backwind.linalg.Linalg;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Panels;
import org.backwind.linalg.SymmetricEigen;
import org.backwind.linalg.Vectors;
import org.jspecify.annotations.Nullable;

/**
 * M = D⁻¹ (I + Vᵀ Λ V) D⁻¹ with D diagonal and the rows of V orthonormal, so that S = D (I + Vᵀ ((1
 * + Λ)^−½ − 1) V). It suits many unknowns that few observations inform.
 */
final class LowRankMetric implements Metric {
  /** Directions in which the data add less than this to the prior's precision are dropped. */
  private static final double NEGLIGIBLE = 0.05;

  private final double[] scales;
  private final Matrix directions;
  private final double[] strengths;

  /** V in 16 bits, laid out on first use. */
  private @Nullable Panels<float[]> panels;

  private LowRankMetric(double[] scales, Matrix directions, double[] strengths) {
    this.scales = scales;
    this.directions = directions;
    this.strengths = strengths;
  }

  /** M = diag(prior) + RᵀR. The root R is overwritten. */
  static LowRankMetric of(double[] prior, Matrix root) {
    double[] scales = Arrays.stream(prior).map(p -> 1 / Math.sqrt(p)).toArray();
    root.scaleColumns(scales);
    SymmetricEigen eigen = SymmetricEigen.ofGram(root, NEGLIGIBLE);
    return new LowRankMetric(scales, eigen.vectors(), eigen.values());
  }

  @Override
  public int dimension() {
    return scales.length;
  }

  @Override
  public void colour(Matrix rows) {
    stretch(rows, -0.5);
    rows.scaleColumns(scales);
  }

  @Override
  public void pull(Matrix rows) {
    rows.scaleColumns(scales);
    stretch(rows, -0.5);
  }

  @Override
  public void whiten(Matrix rows) {
    rows.scaleColumns(Arrays.stream(scales).map(s -> 1 / s).toArray());
    stretch(rows, 0.5);
  }

  /** Multiplies by (I + Vᵀ Λ V) to a power. */
  private void stretch(Matrix rows, double power) {
    try (Matrix along = Matrix.zeros(rows.rows(), strengths.length)) {
      Blas.gemm(1, rows, directions.t(), 0, along);
      along.scaleColumns(changes(power));
      Blas.gemm(1, along, directions, 1, rows);
    }
  }

  /** (1 + Λ) to a power, less 1. */
  private double[] changes(double power) {
    return Arrays.stream(strengths).map(s -> Math.pow(1 + s, power) - 1).toArray();
  }

  @Override
  public synchronized Lanes lanes(Matrix scratch) {
    if (Arrays.stream(strengths).sum() >= ROUGH_STIFFNESS) {
      return plainLanes(scratch);
    } else if (panels == null) {
      panels = Panels.inFloats(directions, 0);
    }
    LaneProducts rough = LaneProducts.inFloats(panels, scratch.rows());
    double[][] along = new double[scratch.rows()][strengths.length];
    double[] changes = changes(-0.5);
    Consumer<double[][]> stretch =
        vectors -> {
          rough.apply(vectors, along);
          Vectors.multiplyEach(changes, along, along);
          rough.pullBack(along, vectors);
        };
    return new Lanes(
        (from, to) -> {
          IntStream.range(0, from.length).forEach(lane -> Vectors.copy(from[lane], to[lane]));
          stretch.accept(to);
          Vectors.multiplyEach(scales, to, to);
        },
        (from, to) -> {
          Vectors.multiplyEach(scales, from, to);
          stretch.accept(to);
        });
  }

  @Override
  public double logVolume() {
    return Arrays.stream(scales).map(Math::log).sum()
        - Arrays.stream(strengths).map(Math::log1p).sum() / 2;
  }

  @Override
  public double[] precisions() {
    return diagonal(1);
  }

  @Override
  public double[] variances() {
    return diagonal(-1);
  }

  private double[] diagonal(int power) {
    double[] diagonal = new double[dimension()];
    Arrays.fill(diagonal, 1);
    double[] changes = changes(power);
    for (int k = 0; k < changes.length; k++) {
      double[] direction = directions.getRow(k);
      double change = changes[k];
      Arrays.setAll(diagonal, i -> diagonal[i] + change * direction[i] * direction[i]);
    }
    Arrays.setAll(
        diagonal, i -> Math.max(diagonal[i], Linalg.EPSILON) * Math.pow(scales[i], -2 * power));
    return diagonal;
  }

  @Override
  public void scale(double[] factors) {
    Arrays.setAll(scales, i -> scales[i] * factors[i]);
  }

  @Override
  public synchronized void close() {
    panels = null;
    directions.close();
  }
}
