package org.backwind.inference.collapsed;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.inference.analytic.Design;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;
import org.backwind.model.expression.Expression;

/**
 * An n × n factorisation for each evaluation. The Gram matrix is a sum over groups of rows, whose
 * own matrices are computed once, or, where the groups are too many for that, a product of all the
 * rows.
 */
final class StateForm implements Form {
  /** BLAS does about this many operations in the time of the calls that a row or a group takes. */
  private static final double FLOPS_PER_ROW = 6000;

  private final Columns columns;
  private final ErrorGroups groups;
  private final boolean byGroups;
  private final Supplier<List<Matrix>> grams;
  private final Supplier<Matrix> rows;
  private final int[] groupOf;

  StateForm(Columns columns, ErrorGroups groups) {
    this.columns = columns;
    this.groups = groups;
    Design design = columns.design();
    byGroups = groups.size() == 1 || (long) groups.size() * design.columns() <= design.rows();
    grams =
        Workspace.lazy(
            () ->
                IntStream.range(0, groups.size()).mapToObj(g -> groups.gram(columns, g)).toList());
    rows = Workspace.lazy(() -> columns.colour(Matrix.of(design)));
    groupOf = new int[design.rows()];
    for (int g = 0; g < groups.size(); g++) {
      for (int row : groups.rows().get(g)) {
        groupOf[Arrays.binarySearch(design.picks(), row)] = g;
      }
    }
  }

  @Override
  public List<Expression> inputs() {
    return List.of(groups.precision());
  }

  @Override
  public double flops() {
    double n = columns.design().columns();
    return Regression.flops(n)
        + (byGroups
            ? n * n * n + groups.size() * (20 * n * n + FLOPS_PER_ROW)
            : groupOf.length * (3 * n * n + FLOPS_PER_ROW));
  }

  @Override
  public Evaluator evaluator() {
    int width = columns.design().columns();
    Regression regression = new Regression(columns.parts(), columns.tail());
    Matrix scratch = Matrix.zeros(byGroups ? width : groupOf.length, width);
    double[] sd = new double[byGroups ? 0 : groupOf.length];
    return new Evaluator() {
      @Override
      public double evaluate(Inputs inputs) {
        if (!inputs.positive(groups.precision())) {
          return Double.NEGATIVE_INFINITY;
        }
        double[] precision = inputs.of(groups.precision());
        if (byGroups) {
          regression.gram.clear();
          for (int g = 0; g < precision.length; g++) {
            Blas.axpy(precision[g], grams.get().get(g), regression.gram);
          }
        } else {
          Arrays.setAll(sd, i -> Math.sqrt(precision[groupOf[i]]));
          scratch.assign(rows.get());
          scratch.scaleRows(sd);
          Tiled.syrk(1, scratch.t(), 0, regression.gram);
          regression.gram.mirrorLower();
        }
        return groups.logNormaliser(inputs) + regression.evaluate(inputs);
      }

      @Override
      public void differentiate(Inputs inputs) {
        Matrix moments = regression.differentiate(inputs);
        double[] squares = new double[groups.size()];
        if (byGroups) {
          Tiled.gemm(1, moments.t(), moments, 0, scratch);
          Arrays.setAll(squares, g -> scratch.innerProduct(grams.get().get(g)));
        } else {
          Matrix residuals = scratch.columns(0, moments.rows());
          Tiled.gemm(1, rows.get(), moments.t(), 0, residuals);
          double[] byRow = residuals.rowSquares();
          for (int i = 0; i < byRow.length; i++) {
            squares[groupOf[i]] += byRow[i];
          }
        }
        for (int g = 0; g < squares.length; g++) {
          groups.differentiate(inputs, g, squares[g]);
        }
      }

      @Override
      public void draw(Inputs inputs, IntConsumer evaluate, ContinuousSampler normal, Matrix z) {
        for (int k = 0; k < z.rows(); k++) {
          evaluate.accept(k);
          regression.draw(normal, z.rows(k, k + 1));
        }
      }

      @Override
      public double rounding() {
        return regression.rounding();
      }
    };
  }
}
