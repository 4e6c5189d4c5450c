package org.backwind.model.conditioning;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.backwind.model.Condition;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * How a model's exact conditions and inequalities are met. Each is solved for elements that no
 * earlier one uses, so the Jacobian of all of them together is triangular and is the product of
 * their own. An inequality that cannot be solved smoothly stays a wall in the density.
 */
public final class Conditioning {
  /** The most joint states of categorical variables and roots that are summed out. */
  private static final int MOST_STATES = 1024;

  /** Finding an order for k nonlinear conditions can take k³ steps. */
  private static final int MOST_EQUATIONS = 100;

  private final Layout layout;
  private final Support support;
  private final List<Map<String, double[]>> probes;
  private final Zeros zeros;
  private final Deque<Solution> solutions = new ArrayDeque<>();
  private final List<Equation.Level> levels = new ArrayList<>();
  private final Set<Condition> walls = new LinkedHashSet<>();
  private final Set<String> involved = new HashSet<>();
  private final Map<Expression, Set<Integer>> supports = new HashMap<>();
  private double states;
  private boolean singular;

  /**
   * @param layout those of the continuous variables
   * @param probes gives values of all variables, spread over their priors
   * @throws ModelException if a condition is impossible or cannot be solved exactly
   */
  public Conditioning(Model model, Layout layout, Supplier<List<Map<String, double[]>>> probes) {
    this.layout = layout;
    support = new Support(layout);
    states = states(model.variables());
    LinearConditions linear = new LinearConditions(layout, support);
    List<Equation> equations = new ArrayList<>();
    for (Condition condition : model.conditions()) {
      Expression side = side(condition);
      if (side != null && !linear.offer(condition, side)) {
        if (Slopes.support(Slopes.of(side, layout)).isEmpty()
            || (equations.size() >= MOST_EQUATIONS && condition instanceof Condition.Inequality)) {
          walls.add(condition);
        } else if (equations.size() >= MOST_EQUATIONS) {
          throw new ModelException(
              condition.pointer(),
              "A job may have at most "
                  + MOST_EQUATIONS
                  + " nonlinear conditions. Write those of one form as a single condition on vectors.");
        } else {
          equations.add(equation(condition, side, equations.size()));
        }
      }
    }
    linear.resolve();
    walls.addAll(linear.unsolved());
    List<Equation> sums = new ArrayList<>(linear.sums());
    this.probes = equations.isEmpty() && sums.isEmpty() ? List.of() : probes.get();
    // The first probe is the priors' centre, where a continuous factor may be exactly zero.
    zeros = new Zeros(model, layout, this.probes.stream().skip(1).toList());
    while (!equations.isEmpty() || !sums.isEmpty()) {
      solveLast(equations, sums, linear.fixed().keySet());
    }
    fix(linear.fixed());
  }

  /** What a condition says is zero, or positive; null for one that only weighs the density. */
  public static @Nullable Expression side(Condition condition) {
    if (condition instanceof Condition.Inequality inequality) {
      return Expressions.subtract(inequality.greater(), inequality.lesser());
    }
    return condition instanceof Condition.Exact exact ? exact.difference() : null;
  }

  /** The number of joint states of the categorical ones among some variables. */
  private static double states(List<Variable> variables) {
    return variables.stream()
        .filter(v -> v.prior().family() == Family.CATEGORICAL)
        .mapToDouble(v -> Math.pow(v.prior().parameters().get(0).size(), v.size()))
        .reduce(1, (a, b) -> a * b);
  }

  private static Equation equation(Condition condition, Expression side, int number) {
    if (condition instanceof Condition.Exact) {
      return new Equation(List.of(condition), side, Expressions.constant(0), List.of());
    }
    // The links of a chain such as a < b < c share one pointer.
    String name = "level " + number + " of " + condition.pointer();
    Equation.Level level = Equation.Level.of(name, side, 0, Double.POSITIVE_INFINITY);
    return new Equation(List.of(condition), side, level.variable().reference(), List.of(level));
  }

  /**
   * Solves an equation for elements that no other open one uses, or else gives up an inequality.
   */
  private void solveLast(List<Equation> equations, List<Equation> sums, Set<Integer> fixed) {
    List<Equation> open = new ArrayList<>(equations);
    if (!sums.isEmpty()) {
      open.add(Equation.together(sums));
    }
    for (int k = 0; k < open.size(); k++) {
      Set<Integer> taken = new HashSet<>(fixed);
      for (int other = 0; other < open.size(); other++) {
        if (other != k) {
          taken.addAll(
              supports.computeIfAbsent(
                  open.get(other).side(), side -> Slopes.support(Slopes.of(side, layout))));
        }
      }
      Solution solution = best(open.get(k), taken, k == equations.size());
      if (solution != null) {
        solutions.addFirst(solution);
        levels.addAll(open.get(k).levels());
        involved.addAll(Expressions.variables(open.get(k).side()));
        singular |= k < equations.size() && feasibleShare(solution, open.get(k)) < 1;
        states *= states(solution.branches());
        if (k == equations.size()) {
          sums.clear();
        } else {
          equations.remove(k);
        }
        return;
      }
    }
    Equation wall =
        Stream.concat(equations.stream(), sums.stream())
            .filter(Equation::optional)
            .findFirst()
            .orElseThrow(() -> unsolvable(open.get(0)));
    equations.remove(wall);
    sums.remove(wall);
    walls.addAll(wall.sources());
  }

  /** The solution that leaves the other variables the widest support, with the fewest roots. */
  private @Nullable Solution best(Equation equation, Set<Integer> taken, boolean linear) {
    Solution best = null;
    double bestScore = Double.NEGATIVE_INFINITY;
    String name = "solution " + solutions.size();
    for (Solution candidate :
        Isolation.solutions(
            equation.side(), equation.target(), taken, layout, zeros, probes.get(0), name)) {
      double share = feasibleShare(candidate, equation);
      boolean smooth =
          candidate.branches().isEmpty() ? share == 1 : partsOutwards(candidate, equation);
      double score = share - 1e-3 * candidate.branches().size() - 1e-4 / candidate.pivots().length;
      if ((smooth || linear || !equation.optional())
          && states * states(candidate.branches()) <= MOST_STATES
          && score > bestScore) {
        best = candidate;
        bestScore = score;
      }
    }
    return best;
  }

  /**
   * Whether an inequality such as {@code abs(x - y) > 1} has roots that part as its level grows,
   * and so never meet. As a wall it would leave a gap that the chains seldom cross.
   */
  private boolean partsOutwards(Solution solution, Equation equation) {
    if (!equation.optional()
        || Slopes.support(Slopes.of(equation.side(), layout)).size() > solution.pivots().length) {
      return false;
    }
    Map<String, double[]> values = new HashMap<>(probes.get(0));
    solution.branches().forEach(branch -> values.put(branch.name(), new double[branch.size()]));
    // An outer limit would leave no root at the greatest level, and an idle one none at the least.
    for (double level : new double[] {Double.MIN_NORMAL, Double.MAX_VALUE / 2}) {
      for (Equation.Level each : equation.levels()) {
        double[] same = new double[each.variable().size()];
        Arrays.fill(same, level);
        values.put(each.variable().name(), same);
      }
      if (Arrays.stream(Expressions.evaluate(solution.target(), values)).anyMatch(Double::isNaN)) {
        return false;
      }
    }
    return true;
  }

  private double feasibleShare(Solution solution, Equation equation) {
    int feasible = 0;
    for (int p = 0; p < probes.size(); p++) {
      Map<String, double[]> values = new HashMap<>(probes.get(p));
      for (Equation.Level level : equation.levels()) {
        double[] meaning = Expressions.evaluate(level.meaning(), values);
        values.put(level.variable().name(), Arrays.stream(meaning).map(Math::abs).toArray());
      }
      // Either root will do.
      for (int root = 0; root < 2; root++) {
        for (Variable branch : solution.branches()) {
          double[] choice = new double[branch.size()];
          Arrays.fill(choice, root);
          values.put(branch.name(), choice);
        }
        if (support.admits(solution, Expressions.evaluate(solution.target(), values))) {
          feasible++;
          break;
        }
      }
    }
    return feasible / (double) probes.size();
  }

  private void fix(Map<Integer, Double> fixed) {
    if (!fixed.isEmpty()) {
      int[] pivots = fixed.keySet().stream().mapToInt(Integer::intValue).toArray();
      double[] values = fixed.values().stream().mapToDouble(Double::doubleValue).toArray();
      solutions.addFirst(
          new Solution(
              pivots, null, Expressions.constant(values), Expressions.constant(0), List.of()));
      Arrays.stream(pivots).forEach(pivot -> involved.add(layout.owner(pivot).name()));
    }
  }

  private static ModelException unsolvable(Equation equation) {
    return new ModelException(
        equation.pointer(),
        "This condition cannot be solved exactly. That takes, for each of its values, an element that"
            + " enters linearly, or once through + - * / ^ exp log sqrt abs, that no switch or"
            + " categorical factor can turn off, and that no other exact condition needs,"
            + " with at most "
            + MOST_STATES
            + " roots in all. Give it a tolerance instead, as in \"c ~ normal(f, sd)\".");
  }

  /** In the order in which they are applied. */
  public List<Solution> solutions() {
    return List.copyOf(solutions);
  }

  /** The bounds of the priors, narrowed by the inequalities on single elements. */
  public Support support() {
    return support;
  }

  /** The variables that stand for the levels of inequalities. */
  public List<Variable> levels() {
    return levels.stream().map(Equation.Level::variable).toList();
  }

  /** What each level would be at each probe if nothing constrained it. */
  public List<double[]> probe(Variable level) {
    Expression meaning = levels.get(levels().indexOf(level)).meaning();
    return probes.stream().map(values -> Expressions.evaluate(meaning, values)).toList();
  }

  /** The conditions that are met by giving no density to the points that break them. */
  public Set<Condition> walls() {
    return walls;
  }

  /** Whether some nonlinear condition has a root for only some values of the other variables. */
  public boolean singular() {
    return singular;
  }

  /** Whether a solution uses or sets this variable. */
  public boolean involves(Variable variable) {
    return involved.contains(variable.name());
  }
}
