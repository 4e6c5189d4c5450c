package org.backwind.model.gaussian;

import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.apache.commons.rng.sampling.distribution.ZigguratSampler;
import org.apache.commons.rng.simple.RandomSource;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;

/** Standard normal noise. */
public final class Normals {
  private Normals() {}

  public static ContinuousSampler of(long seed) {
    return ZigguratSampler.NormalizedGaussian.of(RandomSource.L64_X128_MIX.create(seed));
  }

  public static Matrix matrix(int rows, int columns, ContinuousSampler normal) {
    Matrix matrix = Matrix.zeros(rows, columns);
    fill(matrix, normal);
    return matrix;
  }

  public static void fill(Matrix matrix, ContinuousSampler normal) {
    double[] row = new double[matrix.columns()];
    for (int i = 0; i < matrix.rows(); i++) {
      Parallel.checkCancelled();
      for (int j = 0; j < row.length; j++) {
        row[j] = normal.sample();
      }
      matrix.putRow(i, row);
    }
  }
}
