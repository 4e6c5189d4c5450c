package org.backwind.inference.analytic;

import java.util.Arrays;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.SparseBuilder;
import org.backwind.linalg.SparseMatrix;
import org.backwind.model.error.ErrorCovariance;
import org.backwind.model.gaussian.Affine;
import org.backwind.model.gaussian.Normals;

/**
 * Data that say design(x) ~ N(0, R / weight): observations, or noisy conditions.
 *
 * @param errors R, which callers lock while they use it
 */
public record Readings(Design design, ErrorCovariance errors, double weight) {
  static Readings independent(Design design, double[] sd) {
    return new Readings(
        design, ErrorCovariance.diagonal(Arrays.stream(sd).map(s -> s * s).toArray()), 1);
  }

  int size() {
    return design.rows();
  }

  Readings after(Affine inner) {
    return new Readings(design.after(inner), errors, weight);
  }

  double logDeterminant() {
    return errors.logDeterminant() - size() * Math.log(weight);
  }

  /** weight·R⁻¹·r. */
  double[] precisionTimes(double[] residual) {
    double[] solved = residual.clone();
    synchronized (errors) {
      errors.solve(solved);
    }
    return Arrays.stream(solved).map(value -> weight * value).toArray();
  }

  /** weight·rᵀ·R⁻¹·r. */
  double misfit(double[] residual) {
    synchronized (errors) {
      return weight * errors.misfit(residual);
    }
  }

  /** Adds a draw of the errors to each row. */
  void addNoise(Matrix rows, ContinuousSampler normal) {
    try (Matrix noise = Normals.matrix(rows.rows(), size(), normal)) {
      for (int i = 0; i < noise.rows(); i++) {
        double[] row = noise.getRow(i);
        synchronized (errors) {
          errors.colour(row);
        }
        noise.putRow(i, row);
      }
      Blas.axpy(1 / Math.sqrt(weight), noise, rows);
    }
  }

  /** Visits the lower triangle of R / weight, but for what is known to be zero. */
  void forEachCovariance(ErrorCovariance.EntryVisitor visitor) {
    errors.forEachEntry((i, j, value) -> visitor.visit(i, j, value / weight));
  }

  /** L⁻¹·[J | c] with R = L·Lᵀ, before the weight. Only correlated errors need it in memory. */
  public MatrixSource whitened() {
    if (!errors.independent()) {
      Matrix whole = Matrix.of(design);
      errors.whiten(whole);
      return whole;
    }
    return design.sparse() ? whitenedSparse() : new Whitened(design, errors);
  }

  private SparseMatrix whitenedSparse() {
    SparseBuilder builder = new SparseBuilder(size());
    design.forEachRow(
        0,
        size(),
        (i, slope, constant) -> {
          double sd = errors.innovationSd(i);
          for (int entry = 0; entry < slope.size(); entry++) {
            builder.add(slope.column(entry), slope.value(entry) / sd);
          }
          builder.add(design.width(), constant / sd);
          builder.endRow();
        });
    return builder.build(design.columns());
  }

  private record Whitened(Design design, ErrorCovariance errors) implements MatrixSource {
    @Override
    public int rows() {
      return design.rows();
    }

    @Override
    public int columns() {
      return design.columns();
    }

    @Override
    public void read(int firstRow, int rowCount, double[] into) {
      design.read(firstRow, rowCount, into);
      int width = columns();
      for (int i = 0; i < rowCount; i++) {
        double scale = 1 / errors.innovationSd(firstRow + i);
        for (int at = i * width, end = at + width; at < end; at++) {
          into[at] *= scale;
        }
      }
    }
  }
}
