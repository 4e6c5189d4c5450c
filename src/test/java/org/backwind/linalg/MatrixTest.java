package org.backwind.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.backwind.linalg.Dense.assertClose;
import static org.backwind.linalg.Dense.matrix;

import java.util.Arrays;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MatrixTest {
  private final Random random = new Random(1);

  /** The values, as a block inside a larger matrix that is transposed or not. */
  private static Matrix view(double[][] values, boolean transposed) {
    int side = Math.max(values.length, values[0].length) + 3;
    Matrix whole = Matrix.zeros(side, side);
    Matrix view =
        (transposed ? whole.t() : whole).block(1, 1 + values.length, 2, 2 + values[0].length);
    view.assign(matrix(values));
    return view;
  }

  @Test
  void passesItsOwnCheck() {
    Linalg.start();
    assertThat(org.bytedeco.openblas.global.openblas.blas_get_num_threads()).isOne();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
  void multipliesEveryLayout(int layout) {
    double[][] a = Dense.random(random, 230, 210);
    double[][] b = Dense.random(random, 210, 250);
    double[][] c = Dense.random(random, 230, 250);
    Matrix target = view(c, (layout & 4) > 0);
    Tiled.gemm(1, view(a, (layout & 1) > 0), view(b, (layout & 2) > 0), -2, target);
    assertClose(target, Dense.plus(Dense.times(a, b), -2, c), 1e-13);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
  void multipliesAFewVectorsInEveryLayout(int layout) {
    for (int[] shape : new int[][] {{1, 40}, {40, 1}, {3, 40}, {40, 2}, {1, 1}, {4, 40}}) {
      double[][] a = Dense.random(random, shape[0], 30);
      double[][] b = Dense.random(random, 30, shape[1]);
      double[][] c = Dense.random(random, shape[0], shape[1]);
      Matrix left = view(a, (layout & 1) > 0);
      Matrix right = view(b, (layout & 2) > 0);
      Matrix target = view(c, (layout & 4) > 0);
      Blas.gemm(1, left, right, -2, target);
      assertClose(target, Dense.plus(Dense.times(a, b), -2, c), 1e-13);
      target.set(0, 0, Double.NaN);
      Blas.gemm(1, left, right, 0, target);
      assertClose(target, Dense.times(a, b), 1e-13);
      Blas.gemm(1, left.columns(0, 0), right.rows(0, 0), 0, target);
      assertThat(target.isZero()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void appliesATriangleToAFewVectorsInEveryLayout(int layout) {
    double[][] full = Dense.positiveDefinite(random, 90);
    double[][] lower = new double[90][90];
    Arrays.setAll(lower, i -> Arrays.copyOf(Arrays.copyOf(full[i], i + 1), 90));
    boolean upper = (layout & 1) > 0;
    Matrix triangle = upper ? view(full, false).t() : view(full, false);
    for (int count = 1; count <= 4; count++) {
      double[][] b = Dense.random(random, 90, count);
      Matrix vectors = view(b, (layout & 2) > 0);
      Blas.trmm(triangle, vectors);
      assertClose(vectors, Dense.times(upper ? Dense.transpose(lower) : lower, b), 1e-13);
      Blas.trsm(triangle, vectors);
      assertClose(vectors, b, 1e-11);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 150, 413})
  void factorsAndInverts(int size) {
    double[][] a = Dense.positiveDefinite(random, size);
    double[][] inverse = Dense.inverse(a);
    Matrix factor = view(a, false);
    assertThat(Cholesky.factor(factor)).isTrue();
    assertClose(Tiled.product(factor, factor.t()), a, 1e-13);
    assertClose(
        new double[] {Cholesky.logDeterminant(factor)},
        new double[] {Dense.logDeterminant(a)},
        1e-12);
    for (boolean transposed : new boolean[] {false, true}) {
      Matrix b = view(Dense.identity(size), transposed);
      Cholesky.solve(factor, b);
      assertClose(b, inverse, 1e-9);
      Tiled.trmm(factor.t(), b);
      Tiled.trmm(factor, b);
      assertClose(b, Dense.identity(size), 1e-9);
    }
    Cholesky.invertProduct(factor);
    assertClose(factor, inverse, 1e-9);
  }

  @Test
  void saysWhenAMatrixIsNotPositiveDefinite() {
    assertThat(Cholesky.factor(Matrix.of(2, 2, new double[] {1, 2, 2, 1}))).isFalse();
    assertThat(Cholesky.factor(Matrix.of(2, 2, new double[] {1, 0, 0, Double.NaN}))).isFalse();
    assertThat(Cholesky.factor(Matrix.zeros(0, 0))).isTrue();
  }

  @Test
  void estimatesTheConditionWhateverTheScales() {
    double r = 1 - 1e-6;
    Matrix factor = Matrix.of(2, 2, new double[] {1e-24, r, r, 1e24});
    Cholesky.factor(factor);
    assertThat(Cholesky.condition(factor)).isBetween(0.99e6, 1.01e6);
  }

  @Test
  void decomposesSingularMatrices() {
    double[][] thin = Dense.random(random, 160, 9);
    double[][] a = Dense.times(thin, Dense.transpose(thin));
    Matrix root = Cholesky.pivotedRoot(matrix(a));
    assertClose(Tiled.product(root, root.t()), a, 1e-12);
    SymmetricEigen eigen = SymmetricEigen.of(matrix(a));
    Matrix scaled = eigen.vectors().copy();
    scaled.scaleRows(eigen.values());
    assertClose(Tiled.product(eigen.vectors().t(), scaled), a, 1e-12);
  }

  @Test
  void copiesALargeTranspose() {
    double[][] a = Dense.random(random, 2100, 130);
    assertClose(view(a, true).copy(), a, 0);
    assertClose(view(a, false).t().copy(), Dense.transpose(a), 0);
  }

  /** The larger has enough entries for the threads to share its rows. */
  @ParameterizedTest
  @CsvSource({"90, 200, 3, 7", "3000, 1500, 500, 2"})
  void multipliesASparseMatrixBySomeVectors(int rows, int columns, int perRow, int count) {
    double[][] a = new double[rows][columns];
    Arrays.stream(a)
        .forEach(
            row -> random.ints(perRow, 0, columns).forEach(j -> row[j] = random.nextGaussian()));
    double[][] vectors = Dense.random(random, count, columns);
    assertClose(
        Products.times(SparseMatrix.of(view(a, false)), view(vectors, false)),
        Dense.times(vectors, Dense.transpose(a)),
        1e-14);
  }

  @Test
  void refusesWrongShapesAndFreedMemory() {
    Matrix a = Matrix.zeros(2, 3);
    assertThatIllegalArgumentException().isThrownBy(() -> Blas.gemm(1, a, a, 0, a));
    Supplier<Matrix> lazy = Workspace.lazy(() -> Matrix.identity(2));
    Matrix[] made = new Matrix[8];
    Workspace.run(
        () -> {
          Parallel.forEach(made.length, i -> made[i] = Matrix.identity(3).rows(0, 2));
          assertThat(lazy.get().rows()).isEqualTo(2);
        });
    assertThat(lazy.get().get(1, 1)).isOne();
    for (Matrix freed : made) {
      assertThatIllegalStateException().isThrownBy(() -> freed.get(0, 0));
      assertThatIllegalStateException().isThrownBy(() -> Blas.axpy(1, freed, a));
    }
  }

  @Test
  void keepsOnlyTheNonzerosOfASparseMatrix() {
    double[][] a = Dense.random(random, 900, 700);
    for (double[] row : a) {
      Arrays.setAll(row, j -> row[j] > 2 ? row[j] : 0);
    }
    SparseMatrix sparse = SparseMatrix.of(Dense.source(a));
    assertClose(Matrix.of(sparse), a, 0);
    assertThat(SparseMatrix.ifAtMost(Dense.source(a), sparse.entries() - 1)).isNull();
    double[][] b = Dense.random(random, 700, 3);
    assertClose(
        Matrix.of(sparse.times(SparseMatrix.of(Dense.source(b)))), Dense.times(a, b), 1e-14);
  }
}
