package org.backwind.model.conditioning;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.Vectors;
import org.backwind.model.Condition;
import org.backwind.model.Layout;
import org.backwind.model.ModelException;
import org.backwind.model.Variable;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;

/**
 * Sorts out the conditions that are linear in the variables: bounds on single elements, elements
 * that are fixed, sums to be solved together, and those that repeat or contradict the others.
 */
final class LinearConditions {
  /** Solving k sums together costs k³ in every step. Inequalities past this many become walls. */
  private static final int MOST_LEVELS = 48;

  private static final int MOST_SUMS = 500;

  /** {@code lower ≤ Σ slope · element ≤ upper}: one value of a condition. */
  private record Row(List<Condition> sources, Slopes slopes, double lower, double upper) {
    int[] elements() {
      return slopes.byElement().keySet().stream().mapToInt(Integer::intValue).toArray();
    }

    boolean exact() {
      return sources.get(0) instanceof Condition.Exact;
    }
  }

  private final Layout layout;
  private final Support support;
  private final List<Row> rows = new ArrayList<>();
  private final Map<Integer, Double> fixed = new TreeMap<>();
  private final List<Equation> sums = new ArrayList<>();
  private final Set<Condition> unsolved = new LinkedHashSet<>();

  LinearConditions(Layout layout, Support support) {
    this.layout = layout;
    this.support = support;
  }

  /** Takes {@code side == 0}, or {@code side > 0} for an inequality, if the side is linear. */
  boolean offer(Condition condition, Expression side) {
    Slopes[] slopes = Slopes.of(side, layout);
    Set<String> names = Expressions.variables(side);
    if (!Slopes.curved(slopes).isEmpty() || names.stream().anyMatch(n -> !layout.contains(n))) {
      return false;
    }
    Map<String, double[]> zeros = new HashMap<>();
    layout.variables().stream()
        .filter(v -> names.contains(v.name()))
        .forEach(v -> zeros.put(v.name(), new double[v.size()]));
    double[] constant = Expressions.evaluate(side, zeros);
    for (int i = 0; i < slopes.length; i++) {
      double level = 0 - constant[i];
      double upper = condition instanceof Condition.Exact ? level : Double.POSITIVE_INFINITY;
      Row row = new Row(List.of(condition), slopes[i], level, upper);
      if (!row.exact() && row.elements().length == 1) {
        narrow(row);
      } else {
        rows.add(row);
      }
    }
    return true;
  }

  private void narrow(Row row) {
    int element = row.elements()[0];
    double slope = row.slopes.dense(row.elements())[0];
    double a = row.lower / slope;
    double b = row.upper / slope;
    if (!support.narrow(element, Math.min(a, b), Math.max(a, b))) {
      throw impossible(row, "it leaves no values for " + layout.name(element));
    }
  }

  /** Goes through the rows, those that fix one element first and the inequalities last. */
  void resolve() {
    rows.sort(
        Comparator.comparingInt(row -> !row.exact() ? 2 : row.elements().length == 1 ? 0 : 1));
    List<Row> open = new ArrayList<>();
    for (Row row : rows) {
      if (row.exact() && row.elements().length == 1 && !fixed.containsKey(row.elements()[0])) {
        fix(row);
      } else {
        merge(withoutFixed(row), open);
      }
    }
    int[] columns =
        Slopes.support(open.stream().map(Row::slopes).toArray(Slopes[]::new)).stream()
            .mapToInt(Integer::intValue)
            .toArray();
    if (open.stream().filter(Row::exact).count() > MOST_SUMS) {
      throw new ModelException(
          open.get(MOST_SUMS).sources.get(0).pointer(),
          "The sampler can hold at most "
              + MOST_SUMS
              + " sums exactly. Give them a tolerance instead, as in \"c ~ normal(f, sd)\".");
    }
    RowSpace space = new RowSpace();
    for (Row row : open) {
      if (!row.exact() && sums.size() >= MOST_LEVELS) {
        unsolved.addAll(row.sources);
        continue;
      }
      double[] weights = row.slopes.dense(columns);
      double[] range = support.range(columns, weights);
      if (row.upper <= range[0] || row.lower >= range[1]) {
        throw impossible(
            row,
            "the priors and the other conditions keep its terms between %s and %s, and it needs %s"
                .formatted(range[0], range[1], row.upper <= range[0] ? row.upper : row.lower));
      }
      if (row.exact()) {
        addExact(
            row,
            space.add(weights, row.lower),
            space.levelScale() * Math.sqrt(Vectors.dot(weights, weights)));
      } else if (row.lower > range[0] || row.upper < range[1]) {
        if (space.add(weights)) {
          addLevel(row, Math.max(row.lower, range[0]), Math.min(row.upper, range[1]));
        } else {
          unsolved.addAll(row.sources);
        }
      }
    }
  }

  private void fix(Row row) {
    int element = row.elements()[0];
    double value = row.lower / row.slopes.dense(row.elements())[0];
    if (!(support.lower(element) <= value && value <= support.upper(element))) {
      throw impossible(
          row,
          "%s lies between %s and %s, and so cannot be %s"
              .formatted(
                  layout.name(element), support.lower(element), support.upper(element), value));
    }
    fixed.put(element, value + 0.0);
  }

  private Row withoutFixed(Row row) {
    TreeMap<Integer, Double> free = new TreeMap<>(row.slopes.byElement());
    double known = 0;
    double size = 0;
    for (int element : row.elements()) {
      Double value = fixed.get(element);
      if (value != null) {
        double term = value * Objects.requireNonNull(free.remove(element));
        known += term;
        size += Math.abs(term);
      }
    }
    double slack = RowSpace.DEPENDENT * size;
    if (free.isEmpty() && !(row.lower - slack <= known && known <= row.upper + slack)) {
      throw impossible(
          row, "its terms are already fixed at " + known + ", and it needs " + row.lower);
    }
    return new Row(row.sources, new Slopes(free), row.lower - known, row.upper - known);
  }

  /** Adds a row to a list, where two inequalities on one sum become an interval. */
  private void merge(Row row, List<Row> open) {
    int[] columns = row.elements();
    if (columns.length == 0) {
      return;
    }
    for (int k = 0; !row.exact() && k < Math.min(open.size(), MOST_LEVELS); k++) {
      Row earlier = open.get(k);
      RowSpace line = new RowSpace();
      line.add(row.slopes.dense(columns), 1);
      double ratio =
          Arrays.equals(columns, earlier.elements())
              ? line.add(earlier.slopes.dense(columns), 0)
              : Double.NaN;
      if (!Double.isNaN(ratio)) {
        double lower = Math.max(earlier.lower, ratio * (ratio > 0 ? row.lower : row.upper));
        double upper = Math.min(earlier.upper, ratio * (ratio > 0 ? row.upper : row.lower));
        if (lower > upper || (lower == upper && !earlier.exact())) {
          throw impossible(row, "it contradicts " + earlier.sources.get(0).pointer());
        }
        List<Condition> both =
            Stream.concat(earlier.sources.stream(), row.sources.stream()).toList();
        open.set(k, new Row(both, earlier.slopes, lower, upper));
        return;
      }
    }
    open.add(row);
  }

  private void addExact(Row row, double implied, double scale) {
    if (Double.isNaN(implied)) {
      sums.add(new Equation(row.sources, sum(row), Expressions.constant(row.lower), List.of()));
    } else if (Math.abs(implied - row.lower) > RowSpace.DEPENDENT * scale) {
      String others =
          sums.stream().map(Equation::pointer).distinct().collect(Collectors.joining(", "));
      throw impossible(
          row,
          "it contradicts %s, which fix its terms at %s where it needs %s"
              .formatted(others, implied, row.lower));
    }
  }

  private void addLevel(Row row, double lower, double upper) {
    Equation.Level level = Equation.Level.of("level of sum " + sums.size(), sum(row), lower, upper);
    sums.add(
        new Equation(row.sources, level.meaning(), level.variable().reference(), List.of(level)));
  }

  private Expression sum(Row row) {
    int[] columns = row.elements();
    List<Expression> picks = new ArrayList<>();
    for (Variable variable : layout.variables()) {
      int offset = layout.offset(variable.name());
      int[] own =
          Arrays.stream(columns)
              .map(e -> e - offset)
              .filter(i -> i >= 0 && i < variable.size())
              .toArray();
      if (own.length > 0) {
        picks.add(Expressions.gather(variable.reference(), own));
      }
    }
    return Expressions.product(
        MatrixSource.of(1, columns.length, row.slopes.dense(columns)),
        Expressions.concatenate(picks));
  }

  private static ModelException impossible(Row row, String reason) {
    Condition condition = row.sources.get(row.sources.size() - 1);
    return new ModelException(condition.pointer(), "This condition cannot hold: " + reason + ".");
  }

  /** The elements that conditions set to a number. */
  Map<Integer, Double> fixed() {
    return fixed;
  }

  /** Independent equations, one for each sum. */
  List<Equation> sums() {
    return sums;
  }

  /** The inequalities that are left to be walls. */
  Set<Condition> unsolved() {
    return unsolved;
  }
}
