package org.backwind.model.conditioning;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.Vectors;
import org.backwind.model.Layout;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Elementwise;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Gather;
import org.backwind.model.expression.Operator;

/** Lists the ways to solve one equation, by undoing operations until what is left is linear. */
final class Isolation {
  /** How many terms of a sum are tried, the largest first. */
  private static final int TERMS_TRIED = 4;

  private static final int MOST_SOLUTIONS = 64;

  private final Layout layout;
  private final Zeros zeros;
  private final Map<String, double[]> typical;
  private final String name;
  private final List<Solution> found = new ArrayList<>();

  /** What has been undone on the way to a part of the equation. */
  private record Path(
      Expression target, Expression logJacobian, Set<Integer> taken, List<Variable> branches) {}

  private Isolation(Layout layout, Zeros zeros, Map<String, double[]> typical, String name) {
    this.layout = layout;
    this.zeros = zeros;
    this.typical = typical;
    this.name = name;
  }

  /**
   * The solutions of {@code side == target} whose pivots are not taken.
   *
   * @param typical a value for each variable, to tell the large terms of a sum from the small
   * @param name distinguishes this equation's new variables from those of others
   */
  static List<Solution> solutions(
      Expression side,
      Expression target,
      Set<Integer> taken,
      Layout layout,
      Zeros zeros,
      Map<String, double[]> typical,
      String name) {
    Isolation search = new Isolation(layout, zeros, typical, name);
    Expression zero = Expressions.constant(0);
    search.visit(side, new Path(Expressions.repeat(target, side.size()), zero, taken, List.of()));
    return search.found;
  }

  private void visit(Expression node, Path path) {
    if (found.size() >= MOST_SOLUTIONS || path.taken.containsAll(support(node))) {
      return;
    }
    Solution linear = Solution.linear(node, path.target, path.taken, layout);
    if (linear != null) {
      found.add(
          new Solution(
              linear.pivots(), linear.weights(), linear.target(), path.logJacobian, path.branches));
    }
    if (Slopes.curved(Slopes.of(node, layout)).isEmpty()) {
      return;
    }
    double[] weights = node.size() == 1 ? Slopes.weights(node, 0) : null;
    if (node instanceof Elementwise elementwise) {
      undo(elementwise, path);
    } else if (node instanceof Gather gather && gather.arguments().size() == 1) {
      Expression picked = pick(gather.arguments().get(0), gather.positions());
      if (!(picked instanceof Gather)) {
        visit(picked, path);
      }
    } else if (weights != null) {
      split(node.arguments().get(0), weights, path);
    }
  }

  private void undo(Elementwise node, Path path) {
    for (int k = 0; k < node.arguments().size(); k++) {
      Expression argument = node.arguments().get(k);
      Inverse inverse = argument.size() == node.size() ? Inverse.of(node, k, path.target) : null;
      if (inverse == null || losesRoots(node, k, path.target)) {
        continue;
      }
      Set<Integer> taken = new HashSet<>(path.taken);
      if (node.arguments().size() == 2) {
        taken.addAll(support(node.arguments().get(1 - k)));
      }
      Expression value = inverse.value();
      List<Variable> branches = new ArrayList<>(path.branches);
      if (inverse.twoRoots()) {
        Variable branch = branch(branches.size(), node.size());
        branches.add(branch);
        Expression negative = Expressions.apply(Operator.NEGATE, value);
        value = Expressions.apply(Operator.WHERE, branch.reference(), negative, value);
      }
      Expression slope = Expressions.apply(Operator.ABS, inverse.slope());
      Expression logSlope = Expressions.repeat(Expressions.apply(Operator.LOG, slope), node.size());
      visit(
          argument,
          new Path(value, Expressions.subtract(path.logJacobian, logSlope), taken, branches));
    }
  }

  /**
   * Whether the argument drops out over part of the prior, as x does from {@code leak * x + y},
   * where the equation may hold all the same. Solving for it would leave that part out of the
   * posterior. So would the positive root alone, under an exponent that can be a whole number.
   */
  private boolean losesRoots(Elementwise node, int argument, Expression target) {
    Expression other = node.arguments().get(node.arguments().size() - 1 - argument);
    if (node.function() == Operator.POWER) {
      Expression lessOne = Expressions.subtract(other, Expressions.constant(1));
      return argument == 0
          ? zeros.hasSteps(other)
          : zeros.canRestAtZero(Expressions.multiply(other, lessOne));
    }
    boolean scaled =
        node.function() == Operator.MULTIPLY
            || (node.function() == Operator.DIVIDE && argument == 1);
    return scaled && zeros.canRestAtZero(other) && zeros.canReachZero(target);
  }

  /** Solves Σ wⱼ vⱼ = target for a single vⱼ. */
  private void split(Expression vector, double[] weights, Path path) {
    double[] values = Expressions.evaluate(vector, typical);
    List<Integer> largest =
        IntStream.range(0, weights.length)
            .filter(j -> weights[j] != 0)
            .boxed()
            .sorted(Comparator.comparingDouble(j -> -Math.abs(weights[j] * values[j])))
            .limit(TERMS_TRIED)
            .toList();
    for (int j : largest) {
      int[] others =
          IntStream.range(0, weights.length).filter(i -> i != j && weights[i] != 0).toArray();
      Expression rest = Expressions.constant(0);
      if (others.length > 0) {
        double[] otherWeights = Vectors.pick(weights, others);
        rest =
            Expressions.product(
                MatrixSource.of(1, others.length, otherWeights), pick(vector, others));
      }
      Set<Integer> taken = new HashSet<>(path.taken);
      taken.addAll(support(rest));
      Expression value =
          Expressions.divide(
              Expressions.subtract(path.target, rest), Expressions.constant(weights[j]));
      visit(pick(vector, j), new Path(value, path.logJacobian, taken, path.branches));
    }
  }

  /** Some of a vector's values, with the choice moved inside its outermost operation. */
  private static Expression pick(Expression vector, int... positions) {
    if (vector instanceof Elementwise node && node.function() instanceof Operator operator) {
      Expression[] arguments =
          node.arguments().stream()
              .map(a -> a.size() == 1 ? a : Expressions.gather(a, positions))
              .toArray(Expression[]::new);
      return Expressions.repeat(Expressions.apply(operator, arguments), positions.length);
    }
    return Expressions.gather(vector, positions);
  }

  private Set<Integer> support(Expression expression) {
    return Slopes.support(Slopes.of(expression, layout));
  }

  private Variable branch(int number, int size) {
    Prior either = Prior.of(Family.CATEGORICAL, Expressions.constant(0.5, 0.5));
    return new Variable(
        "root " + number + " of " + name, either, Collections.nCopies(size, ""), null);
  }
}
