package org.backwind.model.density;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.Correlation;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.ScalarFunction;
import org.backwind.model.expression.Slots;
import org.backwind.model.expression.Step;
import org.backwind.model.gaussian.Factors;
import org.backwind.model.gaussian.Kronecker;
import org.jspecify.annotations.Nullable;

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
  private final Supplier<Kronecker> root;
  private final Supplier<Kronecker> inverseRoot;

  PriorCorrelation(Correlation correlation) {
    this.correlation = correlation;
    root =
        Workspace.lazy(
            () -> {
              Correlation known =
                  keeping(factor -> length(factor) instanceof Constant ? factor : null);
              return Kronecker.root(
                  known,
                  known.lengths().stream()
                      .mapToDouble(length -> ((Constant) length).at(0))
                      .toArray());
            });
    inverseRoot =
        Workspace.lazy(
            () ->
                Kronecker.of(
                    keeping(
                        factor ->
                            length(factor) instanceof Constant known
                                ? root(factor, known.at(0), true)
                                : null)));
  }

  /** Whether every element keeps a fair share of its sd given those before it, at some lengths. */
  boolean invertible(Map<String, double[]> parents) {
    return correlation.factors().stream()
        .filter(factor -> !(factor instanceof Correlation.Identity))
        .map(factor -> Workspace.scoped(() -> cholesky(factor, Expressions.evaluate(length(factor), parents)[0]).diagonal()))
        .flatMapToDouble(Arrays::stream)
        .allMatch(sd -> sd > 0.02);
  }

  /** S·noise. */
  Expression colour(Expression noise) {
    return apply(noise, false);
  }

  /** −½ |S⁻¹·z|² − log det S, up to a constant. */
  Expression logDensity(Expression z) {
    Expression sum = Expressions.sum(PriorDensity.standardNormal(apply(z, true)));
    for (Correlation.Factor factor : inferred()) {
      DoubleUnaryOperator logVolume =
          length ->
              Workspace.scoped(
                  () ->
                      Cholesky.logDeterminant(cholesky(factor, length))
                          / 2
                          * z.size()
                          / factor.size());
      ScalarFunction function =
          (i, x, d) -> {
            d[0] =
                (logVolume.applyAsDouble(x[0] * (1 + STEP))
                        - logVolume.applyAsDouble(x[0] * (1 - STEP)))
                    / (2 * STEP * x[0]);
            return logVolume.applyAsDouble(x[0]);
          };
      sum = Expressions.subtract(sum, Expressions.apply(function, length(factor)));
    }
    return sum;
  }

  private Expression apply(Expression vector, boolean inverse) {
    Expression result = new Known(inverse ? inverseRoot : root, vector);
    for (Correlation.Factor factor : inferred()) {
      DoubleFunction<Kronecker> at =
          length ->
              Kronecker.of(
                  keeping(other -> other == factor ? root(factor, length, inverse) : null));
      result = new Inferred(at, List.of(result, length(factor)));
    }
    return result;
  }

  private List<Correlation.Factor> inferred() {
    return correlation.factors().stream()
        .filter(factor -> !(length(factor) instanceof Constant))
        .toList();
  }

  private static Expression length(Correlation.Factor factor) {
    return factor instanceof Correlation.Kernel kernel
        ? kernel.length()
        : Expressions.constant(Double.NaN);
  }

  /** The same axes, with each factor replaced; by the identity, if by null. */
  private Correlation keeping(
      Function<Correlation.Factor, Correlation.@Nullable Factor> replacement) {
    List<Correlation.Factor> factors = new ArrayList<>();
    for (Correlation.Factor factor : correlation.factors()) {
      Correlation.Factor kept =
          factor instanceof Correlation.Identity ? factor : replacement.apply(factor);
      factors.add(kept == null ? new Correlation.Identity(factor.size()) : kept);
    }
    return new Correlation(factors);
  }

  private static Correlation.Factor root(
      Correlation.Factor factor, double length, boolean inverse) {
    Matrix root = cholesky(factor, length);
    if (inverse) {
      Cholesky.invert(root);
    }
    root.clearUpper();
    return new Correlation.Given(root);
  }

  /** NaN throughout for a length that is not positive. */
  private static Matrix cholesky(Correlation.Factor factor, double length) {
    Matrix matrix = Factors.matrix(factor, length);
    IntStream.range(0, factor.size()).forEach(i -> matrix.add(i, i, NUGGET));
    if (length <= 0 || !Cholesky.factor(matrix)) {
      matrix.scaleRows(DoubleStream.generate(() -> Double.NaN).limit(factor.size()).toArray());
    }
    return matrix;
  }

  /** A fixed Kronecker product times a vector. */
  private static final class Known extends Expression {
    private final Supplier<Kronecker> matrix;

    Known(Supplier<Kronecker> matrix, Expression vector) {
      super(vector.size(), List.of(vector));
      this.matrix = matrix;
    }

    @Override
    public Expression with(List<Expression> replacements) {
      return new Known(matrix, replacements.get(0));
    }

    @Override
    protected Step step(Slots slots) {
      Kronecker kronecker = matrix.get();
      Matrix rows = Matrix.zeros(slots.lanes(), size());
      double[][] work = new double[slots.lanes()][size()];
      return new Step() {
        @Override
        public void forward() {
          rows.transform(kronecker::apply, slots.argument(0).value(), slots.value());
        }

        @Override
        public void backward() {
          rows.transform(kronecker::applyTransposed, slots.adjoint(), work);
          for (int lane = 0; lane < work.length; lane++) {
            Vectors.addScaled(1, work[lane], slots.argument(0).adjoint()[lane]);
          }
        }
      };
    }
  }

  /** A Kronecker product that depends on a length, times a vector. */
  private static final class Inferred extends Expression {
    private final DoubleFunction<Kronecker> matrix;

    Inferred(DoubleFunction<Kronecker> matrix, List<Expression> vectorAndLength) {
      super(vectorAndLength.get(0).size(), vectorAndLength);
      this.matrix = matrix;
    }

    @Override
    public Expression with(List<Expression> replacements) {
      return new Inferred(matrix, replacements);
    }

    private double[] times(double length, double[] vector, boolean transposed) {
      return Workspace.scoped(
          () -> {
            Kronecker kronecker = matrix.apply(length);
            return Matrix.transformed(
                transposed ? kronecker::applyTransposed : kronecker::apply, vector);
          });
    }

    @Override
    protected Step step(Slots slots) {
      Slots vector = slots.argument(0);
      Slots length = slots.argument(1);
      return new Step() {
        @Override
        public void forward() {
          for (int lane = 0; lane < slots.lanes(); lane++) {
            Vectors.copy(
                times(length.value()[lane][0], vector.value()[lane], false), slots.value()[lane]);
          }
        }

        @Override
        public void backward() {
          for (int lane = 0; lane < slots.lanes(); lane++) {
            double at = length.value()[lane][0];
            double[] above = times(at * (1 + STEP), slots.adjoint()[lane], true);
            double[] below = times(at * (1 - STEP), slots.adjoint()[lane], true);
            if (vector.differentiated()) {
              Vectors.addScaled(1, Vectors.mean(List.of(above, below)), vector.adjoint()[lane]);
            }
            if (length.differentiated()) {
              length.adjoint()[lane][0] +=
                  Vectors.dot(Vectors.difference(above, below), vector.value()[lane])
                      / (2 * STEP * at);
            }
          }
        }
      };
    }
  }
}
