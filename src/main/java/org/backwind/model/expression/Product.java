package org.backwind.model.expression;

import java.util.List;
import org.backwind.linalg.MatrixSource;

/** A known matrix times a vector. */
public final class Product extends Expression {
  private final MatrixSource matrix;

  Product(MatrixSource matrix, Expression vector) {
    super(matrix.rows(), List.of(vector));
    this.matrix = matrix;
  }

  public MatrixSource matrix() {
    return matrix;
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new Product(matrix, replacements.get(0));
  }

  @Override
  protected Step step(Slots slots) {
    int columns = matrix.columns();
    double[] a = new double[Math.multiplyExact(size(), columns)];
    matrix.read(0, size(), a);
    return new Step() {
      @Override
      public void forward() {
        for (int lane = 0; lane < slots.lanes(); lane++) {
          double[] x = slots.argument(0).value[lane];
          for (int i = 0; i < size(); i++) {
            double sum = 0;
            for (int j = 0; j < columns; j++) {
              sum += a[i * columns + j] * x[j];
            }
            slots.value[lane][i] = sum;
          }
        }
      }

      @Override
      public void backward() {
        for (int lane = 0; lane < slots.lanes(); lane++) {
          double[] into = slots.argument(0).adjoint()[lane];
          for (int i = 0; i < size(); i++) {
            double adjoint = slots.adjoint()[lane][i];
            for (int j = 0; j < columns; j++) {
              into[j] += adjoint * a[i * columns + j];
            }
          }
        }
      }
    };
  }
}
