package org.backwind.model.gaussian;

import java.util.Map;
import org.backwind.linalg.Dense;
import org.backwind.model.Correlation;
import org.backwind.model.expression.Expressions;

/** A correlation at given values of the variables, multiplied out. */
public final class DenseCorrelation {
  private DenseCorrelation() {}

  public static double[][] of(Correlation correlation, Map<String, double[]> given) {
    return correlation.factors().stream()
        .map(factor -> of(factor, given))
        .reduce(Dense::kronecker)
        .orElseThrow();
  }

  private static double[][] of(Correlation.Factor factor, Map<String, double[]> values) {
    double[][] matrix = Dense.identity(factor.size());
    for (int i = 0; i < matrix.length; i++) {
      if (factor instanceof Correlation.Given given) {
        given.matrix().read(i, 1, matrix[i]);
      } else if (factor instanceof Correlation.Kernel kernel) {
        double length = Expressions.evaluate(kernel.length(), values)[0];
        for (int j = 0; j < matrix.length; j++) {
          matrix[i][j] = kernel.shape().correlation(kernel.distance(i, j) / length);
        }
      }
    }
    return matrix;
  }
}
