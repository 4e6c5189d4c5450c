package org.backwind.inference.collapsed;

import java.util.stream.IntStream;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.backwind.model.expression.Constant;
import org.jspecify.annotations.Nullable;

/**
 * What one part adds to the covariance of the observations: Φ·Φᵀ, where Φ = J·shape·scale·S. It
 * belongs to one thread.
 */
final class Signal {
  /** The relative step of the central difference in a kernel's length. */
  private static final double STEP = 1e-5;

  private final Part part;
  private final Matrix columns;

  /** Whether Φ is a single value times the columns, so that {@link #covariance} is known. */
  private final boolean scaled;

  private final Matrix root;
  private final Matrix covariance;

  /** {@code known} is the product of the coloured columns with themselves, where that is enough. */
  Signal(Part part, Matrix columns, @Nullable Matrix known) {
    this.part = part;
    this.columns = columns;
    scaled = known != null;
    root = scaled ? columns : Matrix.zeros(columns.rows(), columns.columns());
    covariance = known != null ? known : Matrix.zeros(columns.rows(), columns.rows());
  }

  void addTo(Matrix sum, Inputs inputs) {
    if (!scaled) {
      compute(inputs, inputs.each(part.lengths()));
    }
    Blas.axpy(Math.pow(factor(inputs), 2), covariance, sum);
  }

  /** Adds the derivatives by the scale and the lengths, given that by the covariance. */
  void differentiate(Matrix byCovariance, Inputs inputs) {
    double[] lengths = inputs.each(part.lengths());
    if (part.scale().size() == 1) {
      double byLogScale = 2 * Math.pow(factor(inputs), 2) * byCovariance.innerProduct(covariance);
      inputs.addDerivative(part.scale(), 0, byLogScale / inputs.at(part.scale(), 0));
    } else {
      if (!part.diagonal()) {
        part.withRoot(lengths, s -> s.apply(root));
      }
      try (Matrix pulled = Tiled.product(byCovariance, columns)) {
        Vectors.addScaled(2, pulled.t().rowProducts(root.t()), inputs.derivative(part.scale()));
      }
    }
    for (int k = 0; k < lengths.length; k++) {
      for (int side = -1; side <= 1 && !(part.lengths().get(k) instanceof Constant); side += 2) {
        double[] moved = lengths.clone();
        moved[k] *= 1 + side * STEP;
        compute(inputs, moved);
        inputs.addDerivative(
            part.lengths().get(k),
            0,
            side * byCovariance.innerProduct(covariance) / (2 * STEP * lengths[k]));
      }
    }
  }

  /**
   * Corrects prior draws of z, one in each row, each at its own hyperparameters. Where those only
   * scale Φ, all the rows share its two products.
   */
  final class Correction {
    private final Matrix z;

    /** For each row the columns times z, and afterwards what their transpose must multiply. */
    private final Matrix pending;

    Correction(Matrix z) {
      this.z = z;
      pending = scaled ? Tiled.product(z, root.t()) : Matrix.zeros(0, 0);
    }

    /** signal ← signal + Φ·z, for row k. */
    void addSignal(int k, Matrix signal, Inputs inputs) {
      if (scaled) {
        Blas.axpy(factor(inputs), pending, k, signal, 0);
      } else {
        Blas.gemm(1, z.rows(k, k + 1), root.t(), 1, signal);
      }
    }

    /** z ← z − Φᵀ·α for row k, by the time of {@link #finish}. */
    void subtract(int k, Matrix alpha, Inputs inputs) {
      if (scaled) {
        pending.rows(k, k + 1).assign(alpha);
        Blas.scaleRow(factor(inputs), pending, k);
      } else {
        Blas.gemm(-1, alpha, root, 1, z.rows(k, k + 1));
      }
    }

    void finish() {
      if (scaled) {
        Tiled.gemm(-1, pending, root, 1, z);
      }
    }
  }

  private double factor(Inputs inputs) {
    return scaled ? inputs.at(part.scale(), 0) : 1;
  }

  private void compute(Inputs inputs, double[] lengths) {
    root.assign(columns);
    root.scaleColumns(
        IntStream.range(0, part.size()).mapToDouble(j -> inputs.at(part.scale(), j)).toArray());
    if (!part.diagonal()) {
      part.withRoot(lengths, s -> s.applyTransposed(root));
    }
    Tiled.syrk(1, root, 0, covariance);
    covariance.mirrorLower();
  }
}
