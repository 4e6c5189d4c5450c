package org.backwind.model;

import java.util.List;
import java.util.function.UnaryOperator;
import org.backwind.linalg.MatrixSource;
import org.backwind.model.expression.Expression;

/** A correlation matrix as a Kronecker product, with the first factor slowest. */
public record Correlation(List<Factor> factors) {
  /** One square factor, with ones on its diagonal. It may be singular. */
  public sealed interface Factor permits Identity, Given, Kernel {
    int size();
  }

  /** Independent elements. */
  public record Identity(int size) implements Factor {}

  /** A matrix from the user. */
  public record Given(MatrixSource matrix) implements Factor {
    @Override
    public int size() {
      return matrix.rows();
    }
  }

  /**
   * A function of the distance between points.
   *
   * @param length a single value, in the points' units
   * @param points one row of Cartesian coordinates for each element, in km or in hours
   */
  public record Kernel(KernelShape shape, Expression length, double[][] points) implements Factor {
    @Override
    public int size() {
      return points.length;
    }

    public double distance(int i, int j) {
      double squared = 0;
      for (int axis = 0; axis < points[i].length; axis++) {
        double gap = points[i][axis] - points[j][axis];
        squared += gap * gap;
      }
      return Math.sqrt(squared);
    }
  }

  public List<Expression> lengths() {
    return factors.stream()
        .filter(Kernel.class::isInstance)
        .map(factor -> ((Kernel) factor).length())
        .toList();
  }

  Correlation map(UnaryOperator<Expression> rewrite) {
    return new Correlation(
        factors.stream()
            .map(
                f ->
                    f instanceof Kernel k
                        ? new Kernel(k.shape, rewrite.apply(k.length), k.points)
                        : f)
            .toList());
  }
}
