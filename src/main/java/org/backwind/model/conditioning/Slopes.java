package org.backwind.model.conditioning;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.backwind.model.Layout;
import org.backwind.model.ModelException;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Elementwise;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Gather;
import org.backwind.model.expression.Operator;
import org.backwind.model.expression.Product;
import org.backwind.model.expression.Reduction;
import org.backwind.model.expression.Reference;
import org.jspecify.annotations.Nullable;

/**
 * How one value of an expression depends on the variables' elements: the slope for an element that
 * enters linearly with a known coefficient, and NaN for one that enters in any other way.
 */
record Slopes(TreeMap<Integer, Double> byElement) {
  /** Bounds the memory of one analysis, to about 300 MB. */
  private static final long MOST_ENTRIES = 4_000_000;

  private static Slopes none() {
    return new Slopes(new TreeMap<>());
  }

  /** The slopes of each of an expression's values. */
  static Slopes[] of(Expression expression, Layout layout) {
    Map<Expression, Slopes[]> known = new HashMap<>();
    Slopes[] last = {};
    long[] entries = {0};
    for (Expression node : Expressions.nodes(List.of(expression))) {
      List<Slopes[]> arguments =
          node.arguments().stream().map(a -> Objects.requireNonNull(known.get(a))).toList();
      last = of(node, arguments, layout, entries);
      known.put(node, last);
    }
    return last;
  }

  private static Slopes[] of(
      Expression node, List<Slopes[]> arguments, Layout layout, long[] entries) {
    if (node instanceof Gather gather) {
      Slopes[] all = arguments.stream().flatMap(Arrays::stream).toArray(Slopes[]::new);
      return Arrays.stream(gather.positions()).mapToObj(p -> all[p]).toArray(Slopes[]::new);
    }
    Slopes[] result = new Slopes[node.size()];
    for (int i = 0; i < result.length; i++) {
      Slopes slopes = none();
      if (node instanceof Reference reference && layout.contains(reference.name())) {
        slopes.byElement.put(layout.offset(reference.name()) + i, 1.0);
      } else if (node instanceof Elementwise elementwise) {
        for (int k = 0; k < arguments.size(); k++) {
          Slopes[] argument = arguments.get(k);
          slopes.add(coefficient(elementwise, k, i), argument[argument.length == 1 ? 0 : i]);
        }
      } else {
        double[] weights = weights(node, i);
        for (Slopes[] argument : arguments) {
          for (int j = 0; j < argument.length; j++) {
            slopes.add(weights == null ? Double.NaN : weights[j], argument[j]);
          }
        }
      }
      result[i] = slopes;
      entries[0] += 1 + slopes.byElement.size();
      if (entries[0] > MOST_ENTRIES) {
        throw new ModelException(
            "/conditions",
            "A condition is too large to solve: its parts depend on elements in more than "
                + MOST_ENTRIES
                + " ways. Give it a tolerance instead, as in \"c ~ normal(f, sd)\".");
      }
    }
    return result;
  }

  /** The weights with which one value of a sum or a matrix product adds up its argument. */
  static double @Nullable [] weights(Expression node, int row) {
    if (node instanceof Product product) {
      double[] weights = new double[product.matrix().columns()];
      product.matrix().read(row, 1, weights);
      return weights;
    }
    if (node instanceof Reduction reduction && reduction.kind() == Reduction.Kind.SUM) {
      return DoubleStream.generate(() -> 1).limit(node.arguments().get(0).size()).toArray();
    }
    return null;
  }

  private static double coefficient(Elementwise node, int argument, int element) {
    if (!(node.function() instanceof Operator operator)) {
      return Double.NaN;
    }
    Expression other = node.arguments().get(node.arguments().size() - 1 - argument);
    double factor = other instanceof Constant constant ? constant.at(element) : Double.NaN;
    return switch (operator) {
      case ADD -> 1;
      case SUBTRACT -> argument == 0 ? 1 : -1;
      case NEGATE -> -1;
      case MULTIPLY -> factor;
      case DIVIDE -> argument == 0 ? 1 / factor : Double.NaN;
      default -> Double.NaN;
    };
  }

  private void add(double factor, Slopes other) {
    if (factor != 0) {
      other.byElement.forEach(
          (element, slope) ->
              byElement.merge(element, factor * slope, (a, b) -> a + b == 0 ? null : a + b));
    }
  }

  /** Every element that any of the values depends on. */
  static Set<Integer> support(Slopes[] values) {
    Set<Integer> support = new TreeSet<>();
    Arrays.stream(values).forEach(slopes -> support.addAll(slopes.byElement.keySet()));
    return support;
  }

  /** Every element that any of the values depends on other than linearly. */
  static Set<Integer> curved(Slopes[] values) {
    return Arrays.stream(values)
        .flatMap(slopes -> slopes.byElement.entrySet().stream())
        .filter(entry -> !Double.isFinite(entry.getValue()))
        .map(Map.Entry::getKey)
        .collect(Collectors.toSet());
  }

  double[] dense(int[] elements) {
    return Arrays.stream(elements).mapToDouble(e -> byElement.getOrDefault(e, 0.0)).toArray();
  }
}
