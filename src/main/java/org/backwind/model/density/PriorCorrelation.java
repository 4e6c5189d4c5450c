package org.backwind.model.density;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.Correlation;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Slots;
import org.backwind.model.expression.Step;
import org.backwind.model.gaussian.Factors;
import org.backwind.model.gaussian.Kronecker;

/**
 * A prior's correlation K = S·Sᵀ in expressions. The factors with known lengths are factored once;
 * one whose length is inferred is factored at every point, and differentiated by central
 * differences.
 */
final class PriorCorrelation {
  /**
   * Added to the unit diagonal of a factor that is inverted, or whose root must be smooth in its
   * length. Smooth kernels are singular to rounding error. It adds independent noise of 3e-5 prior
   * sds.
   */
  private static final double NUGGET = 1e-9;

  private static final double STEP = 1e-5;

  private final Correlation correlation;
  private final List<Correlation.Kernel> inferred;
  private final KnownRoot root;
  private final KnownRoot inverseRoot;
  private final Supplier<Matrix> knownInverse;

  PriorCorrelation(Correlation correlation) {
    this.correlation = correlation;
    inferred =
        correlation.factors().stream()
            .filter(factor -> !(length(factor) instanceof Constant))
            .map(Correlation.Kernel.class::cast)
            .toList();
    Correlation known =
        new Correlation(
            correlation.factors().stream()
                .map(
                    factor ->
                        length(factor) instanceof Constant
                            ? factor
                            : new Correlation.Identity(factor.size()))
                .toList());
    double[] lengths =
        known.lengths().stream().mapToDouble(length -> ((Constant) length).at(0)).toArray();
    root = new KnownRoot(known, () -> Kronecker.root(known, lengths));
    inverseRoot = new KnownRoot(known, () -> inverseRoot(known, Map.of()));
    knownInverse = Workspace.lazy(() -> invert(Map.of()));
  }

  /** Some rows of S, if every length is known. */
  Matrix rootRows(int[] elements) {
    return root.rows(elements);
  }

  /** K⁻¹, which the caller must neither change nor close. */
  Matrix inverse(Map<String, double[]> parents) {
    return inferred.isEmpty() ? knownInverse.get() : invert(parents);
  }

  private Matrix invert(Map<String, double[]> parents) {
    try (Kronecker triangles = inverseRoot(correlation, parents)) {
      Matrix product = Matrix.identity(triangles.size());
      triangles.apply(product);
      triangles.applyTransposed(product);
      return product;
    }
  }

  private static Kronecker inverseRoot(Correlation of, Map<String, double[]> parents) {
    return Kronecker.ofTriangles(
        of,
        factor -> {
          Matrix triangle = cholesky(factor, parents);
          Cholesky.invert(triangle);
          return triangle;
        });
  }

  /**
   * S·noise.
   *
   * @param rough whether only gradients are wanted, for which S may be rounded
   */
  Expression colour(Expression noise, boolean rough) {
    Expression result = root.times(noise, rough);
    for (Correlation.Kernel kernel : inferred) {
      result = Expressions.leading(new Inferred(kernel, false, List.of(result, kernel.length())));
    }
    return result;
  }

  /** −½ |S⁻¹·z|² − log det S, up to a constant. */
  Expression logDensity(Expression z, boolean rough) {
    Expression noise = inverseRoot.times(z, rough);
    Expression logVolume = Expressions.constant(0);
    for (Correlation.Kernel kernel : inferred) {
      Expression both = new Inferred(kernel, true, List.of(noise, kernel.length()));
      noise = Expressions.leading(both);
      logVolume = Expressions.add(logVolume, Expressions.gather(both, z.size()));
    }
    return Expressions.subtract(PriorDensity.standardNormal(noise), logVolume);
  }

  private static Expression length(Correlation.Factor factor) {
    return factor instanceof Correlation.Kernel kernel
        ? kernel.length()
        : Expressions.constant(Double.NaN);
  }

  private static Matrix cholesky(Correlation.Factor factor, Map<String, double[]> parents) {
    double length = Expressions.evaluate(length(factor), parents)[0];
    // A user's matrix may be indefinite in the last digits that were written.
    for (double nugget = NUGGET; ; nugget *= 100) {
      Matrix matrix = Factors.matrix(factor, length);
      if (factor(matrix, nugget) || nugget > 1e-4) {
        return matrix;
      }
      matrix.close();
    }
  }

  /** In place. On failure, all that is computed from the matrix is NaN. */
  private static boolean factor(Matrix matrix, double nugget) {
    for (int i = 0; i < matrix.rows(); i++) {
      matrix.add(i, i, nugget);
    }
    boolean factored = Cholesky.factor(matrix);
    if (!factored) {
      matrix.set(0, 0, Double.NaN);
    }
    return factored;
  }

  /** One kernel's root S at a length, or its inverse, times a vector; and then log det S. */
  private final class Inferred extends Expression {
    private final Correlation.Kernel kernel;
    private final boolean inverse;

    Inferred(Correlation.Kernel kernel, boolean inverse, List<Expression> vectorAndLength) {
      super(vectorAndLength.get(0).size() + 1, vectorAndLength);
      this.kernel = kernel;
      this.inverse = inverse;
    }

    @Override
    public Expression with(List<Expression> replacements) {
      return new Inferred(kernel, inverse, replacements);
    }

    @Override
    protected Step step(Slots slots) {
      int n = size() - 1;
      Slots vector = slots.argument(0);
      Slots length = slots.argument(1);
      Matrix triangle = Matrix.zeros(kernel.size(), kernel.size());
      Kronecker kronecker =
          Kronecker.ofTriangles(correlation, factor -> kernel.equals(factor) ? triangle : null);
      Matrix row = Matrix.zeros(1, n);
      double[] product = new double[n];
      return new Step() {
        /** Multiplies the leading values of a vector, and returns log det S. */
        private double multiply(
            double at, Consumer<Matrix> operation, double[] from, double[] into) {
          Factors.fillLower(kernel, at > 0 ? at : Double.NaN, triangle);
          boolean factored = factor(triangle, NUGGET);
          double logVolume = Cholesky.logDeterminant(triangle) / 2 * n / kernel.size();
          if (inverse && factored) {
            Cholesky.invert(triangle);
          }
          row.putRow(0, from);
          operation.accept(row);
          row.getRow(0, into);
          return logVolume;
        }

        @Override
        public void forward() {
          for (int lane = 0; lane < slots.lanes(); lane++) {
            double[] out = slots.value()[lane];
            out[n] = multiply(length.value()[lane][0], kronecker::apply, vector.value()[lane], out);
          }
        }

        @Override
        public void backward() {
          for (int lane = 0; lane < slots.lanes(); lane++) {
            double at = length.value()[lane][0];
            double[] adjoint = slots.adjoint()[lane];
            for (int side = -1; side <= 1; side += 2) {
              double logVolume =
                  multiply(at * (1 + side * STEP), kronecker::applyTransposed, adjoint, product);
              if (vector.differentiated()) {
                Vectors.addScaled(0.5, product, vector.adjoint()[lane]);
              }
              if (length.differentiated()) {
                double sum = Vectors.dot(product, vector.value()[lane]) + adjoint[n] * logVolume;
                length.adjoint()[lane][0] += side * sum / (2 * STEP * at);
              }
            }
          }
        }
      };
    }
  }
}
