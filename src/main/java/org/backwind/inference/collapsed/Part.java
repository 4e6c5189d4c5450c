package org.backwind.inference.collapsed;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.backwind.linalg.Workspace;
import org.backwind.model.Correlation;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Elementwise;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;
import org.backwind.model.gaussian.Kronecker;

/**
 * One variable of the state, less its prior mean: scale ∘ shape ∘ (S·z), where z is standard
 * normal, or flat, and S is a root of the correlation.
 *
 * @param shape the known factor of the sd
 * @param scale the rest of the sd: a single value if it can be, else one for each element
 * @param lengths of the correlation's kernels
 * @param root S, which is made only once if the lengths are known
 */
record Part(
    Variable variable,
    double[] shape,
    Expression scale,
    List<Expression> lengths,
    Supplier<Kronecker> root) {
  private static final Expression ONE = Expressions.constant(1);

  /** A kernel's exponential and distance cost about this many operations of BLAS. */
  private static final double FLOPS_PER_KERNEL_VALUE = 500;

  static Part of(Variable variable) {
    Prior prior = variable.prior();
    Expression scale = prior.family() == Family.FLAT ? ONE : prior.parameters().get(1);
    Expression known = ONE;
    if (scale instanceof Constant) {
      known = scale;
      scale = ONE;
    } else if (scale instanceof Elementwise product && product.function() == Operator.MULTIPLY) {
      int constant = product.arguments().get(0) instanceof Constant ? 0 : 1;
      if (product.arguments().get(constant) instanceof Constant factor
          && Arrays.stream(factor.values()).allMatch(v -> v > 0)) {
        known = factor;
        scale = product.arguments().get(1 - constant);
      }
    }
    double[] shape =
        IntStream.range(0, variable.size()).mapToDouble(((Constant) known)::at).toArray();
    List<Expression> lengths = correlation(variable).lengths();
    Supplier<Kronecker> root =
        Workspace.lazy(
            () ->
                Kronecker.root(
                    correlation(variable),
                    lengths.stream().mapToDouble(l -> ((Constant) l).at(0)).toArray()));
    return new Part(variable, shape, scale, lengths, root);
  }

  private static Correlation correlation(Variable variable) {
    return Objects.requireNonNullElse(
        variable.prior().correlation(),
        new Correlation(List.of(new Correlation.Identity(variable.size()))));
  }

  int size() {
    return variable.size();
  }

  boolean flat() {
    return variable.prior().family() == Family.FLAT;
  }

  boolean lengthsKnown() {
    return lengths.stream().allMatch(Constant.class::isInstance);
  }

  /** Whether the scale can be taken past S, so that J·shape·S is known. */
  boolean diagonal() {
    return lengthsKnown() && (scale.size() == 1 || variable.prior().correlation() == null);
  }

  /** Lends S at the given lengths to a task. */
  void withRoot(double[] at, Consumer<Kronecker> task) {
    if (lengthsKnown()) {
      task.accept(root.get());
    } else {
      Workspace.run(() -> task.accept(Kronecker.root(correlation(variable), at)));
    }
  }

  /** The operations that J·D·K·D·Jᵀ and its derivatives take, for m rows. */
  double flops(double m) {
    if (diagonal() && scale.size() == 1) {
      return 4 * m * m;
    }
    return (3 + 2 * lengths.size()) * (factoringFlops() + m * size() * (m + sides().sum()));
  }

  /** The operations that it takes to apply S to one vector, and to make it if it is not known. */
  double rootFlops() {
    return size() * sides().sum() + (1 + 2 * lengths.size()) * factoringFlops();
  }

  private double factoringFlops() {
    return lengthsKnown()
        ? 0
        : sides().map(side -> side * side * (side / 3 + FLOPS_PER_KERNEL_VALUE)).sum();
  }

  private DoubleStream sides() {
    return correlation(variable).factors().stream()
        .mapToDouble(factor -> factor instanceof Correlation.Identity ? 0 : factor.size());
  }
}
