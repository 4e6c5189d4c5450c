package org.backwind.model.gaussian;

import static org.backwind.linalg.Dense.assertClose;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.backwind.linalg.Dense;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.Tiled;
import org.backwind.model.Correlation;
import org.backwind.model.KernelShape;
import org.backwind.model.expression.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class KroneckerTest {
  private static final double LENGTH = 2;

  private static Correlation.Kernel kernel(KernelShape shape, double[][] points) {
    return new Correlation.Kernel(shape, Expressions.constant(LENGTH), points);
  }

  @ParameterizedTest
  @EnumSource(KernelShape.class)
  void matchesTheProductMultipliedOutWithSingularFactors(KernelShape shape) {
    Random random = new Random(shape.name().hashCode());
    double[][] points = Dense.random(random, 17, 3);
    points[1] = points[0];
    List<Correlation.Factor> factors =
        new ArrayList<>(
            List.of(
                kernel(shape, points),
                new Correlation.Identity(2),
                kernel(shape, Dense.random(random, 2, 1)),
                new Correlation.Given(
                    Dense.source(new double[][] {{1, -1, 0}, {-1, 1, 0}, {0, 0, 1}}))));
    Collections.shuffle(factors, random);
    Correlation correlation = new Correlation(factors);
    double[][] expected = DenseCorrelation.of(correlation, Map.of());

    Matrix product = Matrix.identity(expected.length);
    Kronecker.of(correlation, LENGTH, LENGTH).apply(product.t());
    assertClose(product, expected, 1e-14);

    Kronecker root = Kronecker.root(correlation, LENGTH, LENGTH);
    Matrix transposed = Matrix.identity(expected.length);
    root.applyTransposed(transposed);
    assertClose(Tiled.product(transposed, transposed.t()), expected, 1e-13);
    root.apply(transposed);
    assertClose(transposed, expected, 1e-13);
  }

  @Test
  void aSingularMatrixThatWasSavedAsFloatsHasARootAsAccurateAsItself() {
    double[][] points = Dense.random(new Random(1), 60, 1);
    double[][] rounded =
        DenseCorrelation.of(
            new Correlation(List.of(kernel(KernelShape.GAUSSIAN, points))), Map.of());
    Arrays.stream(rounded).forEach(row -> Arrays.setAll(row, j -> (float) row[j]));
    Matrix root = Matrix.identity(rounded.length);
    Kronecker.root(new Correlation(List.of(new Correlation.Given(Dense.source(rounded)))))
        .applyTransposed(root);
    assertClose(Tiled.product(root, root.t()), rounded, 2e-7);
  }

  @ParameterizedTest
  @ValueSource(ints = {1300, Kronecker.LARGEST_HELD_KERNEL + 1})
  void aLargeKernelIsAppliedFromItsLowerTriangle(int size) {
    Correlation.Kernel kernel = kernel(KernelShape.SPHERICAL, Dense.random(new Random(1), size, 1));
    int[] picks = {7, size / 2, size - 1};
    Matrix units = Matrix.of(SparseMatrix.selector(picks, size));
    Kronecker.of(new Correlation(List.of(kernel)), LENGTH).apply(units);
    for (int k = 0; k < picks.length; k++) {
      int j = picks[k];
      double[] expected = new double[size];
      Arrays.setAll(expected, i -> kernel.shape().correlation(kernel.distance(i, j) / LENGTH));
      assertClose(units.getRow(k), expected, 0);
    }
  }
}
