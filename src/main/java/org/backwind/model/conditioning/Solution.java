package org.backwind.model.conditioning;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.backwind.model.Layout;
import org.backwind.model.Variable;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * Conditions rewritten as {@code weights · pivots = target}, where the pivots are elements that the
 * target does not depend on.
 *
 * @param weights one row for each value of the target; null if each pivot simply equals one value
 * @param logJacobian −log|∂(left − right)/∂target|, up to a constant, in terms to be summed
 * @param branches new two-valued variables, which the target uses to pick between roots
 */
public record Solution(
    int[] pivots,
    double @Nullable [][] weights,
    Expression target,
    Expression logJacobian,
    List<Variable> branches) {

  /**
   * Solves {@code side == target} for every element that the side is linear in, but for those that
   * are taken. Returns null if they cannot meet all of its values independently.
   */
  static @Nullable Solution linear(
      Expression side, Expression target, Set<Integer> taken, Layout layout) {
    Slopes[] slopes = Slopes.of(side, layout);
    Set<Integer> free = Slopes.support(slopes);
    free.removeAll(taken);
    free.removeAll(Slopes.curved(slopes));
    int[] pivots = free.stream().mapToInt(Integer::intValue).toArray();
    if (pivots.length < slopes.length) {
      return null;
    }
    Expression zero = Expressions.constant(0);
    Expression rest =
        Expressions.substitute(side, Solution.replace(layout, Variable::reference, pivots, zero));
    Expression wanted = Expressions.subtract(target, rest);

    int[] single = new int[slopes.length];
    double[] coefficient = new double[slopes.length];
    for (int row = 0; row < slopes.length; row++) {
      List<Integer> own = slopes[row].byElement().keySet().stream().filter(free::contains).toList();
      single[row] = own.size() == 1 ? own.get(0) : -1;
      coefficient[row] = slopes[row].byElement().getOrDefault(single[row], 0.0);
    }
    if (Arrays.stream(single).filter(e -> e >= 0).distinct().count() == slopes.length) {
      Expression value = Expressions.divide(wanted, Expressions.constant(coefficient));
      return new Solution(single, null, value, zero, List.of());
    }
    double[][] weights = Arrays.stream(slopes).map(s -> s.dense(pivots)).toArray(double[][]::new);
    RowSpace space = new RowSpace();
    for (double[] row : weights) {
      if (!space.add(row)) {
        return null;
      }
    }
    return new Solution(pivots, weights, wanted, zero, List.of());
  }

  /** For each variable, the given vector with those of {@code elements} that it owns replaced. */
  public static Map<String, Expression> replace(
      Layout layout, Function<Variable, Expression> vectors, int[] elements, Expression values) {
    Map<String, Expression> replaced = new HashMap<>();
    for (Variable variable : Arrays.stream(elements).mapToObj(layout::owner).distinct().toList()) {
      int[] own =
          IntStream.range(0, elements.length)
              .filter(k -> layout.owner(elements[k]).name().equals(variable.name()))
              .toArray();
      int[] positions = Arrays.stream(own).map(k -> layout.position(elements[k])).toArray();
      Expression picked = values.size() == 1 ? values : Expressions.gather(values, own);
      replaced.put(
          variable.name(), Expressions.replace(vectors.apply(variable), positions, picked));
    }
    return replaced;
  }
}
