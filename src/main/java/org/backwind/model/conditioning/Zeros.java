package org.backwind.model.conditioning;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Elementwise;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Gather;
import org.backwind.model.expression.Operator;
import org.backwind.model.expression.Reduction;

/** Tells whether any of an expression's values can be zero. In doubt, the answer is yes. */
final class Zeros {
  private static final Set<Operator> SWITCHES = EnumSet.range(Operator.MIN, Operator.WHERE);

  private final Model model;
  private final Layout continuous;
  private final List<Map<String, double[]>> probes;
  private final Map<Expression, Boolean> rests = new HashMap<>();
  private final Map<Expression, Boolean> reaches = new HashMap<>();

  /**
   * @param probes values of all variables, none of them special
   */
  Zeros(Model model, Layout continuous, List<Map<String, double[]>> probes) {
    this.model = model;
    this.continuous = continuous;
    this.probes = probes;
  }

  /**
   * Whether it is zero with a probability above zero. A smooth function is then zero throughout
   * some discrete state. A switch may turn off anywhere, however far from the probes.
   */
  boolean canRestAtZero(Expression expression) {
    return canBeZero(expression, this::isSwitched, rests);
  }

  /** Whether it is zero anywhere. */
  boolean canReachZero(Expression expression) {
    return canBeZero(expression, this::varies, reaches);
  }

  /** Whether it can stay at one value while the variables move, though it is not a constant. */
  boolean hasSteps(Expression expression) {
    return isSwitched(expression)
        || !Expressions.variables(expression).stream().allMatch(continuous::contains);
  }

  /**
   * @param elusive picks the expressions whose zeros the probes could miss
   */
  private boolean canBeZero(
      Expression node, Predicate<Expression> elusive, Map<Expression, Boolean> known) {
    Boolean answer = known.get(node);
    if (answer == null) {
      List<Expression> factors = factors(node);
      answer =
          elusive.test(node)
              ? factors.contains(node)
                  || factors.stream().anyMatch(factor -> canBeZero(factor, elusive, known))
              : isZeroInSomeState(node);
      known.put(node, answer);
    }
    return answer;
  }

  /** The parts of which one must be zero for the node to be, or else the node itself. */
  private static List<Expression> factors(Expression node) {
    List<Expression> arguments = node.arguments();
    if (node instanceof Elementwise elementwise && elementwise.function() instanceof Operator op) {
      return switch (op) {
        case EXP -> List.of();
        case MULTIPLY, MIN, MAX -> arguments;
        case DIVIDE, POWER, NEGATE, SQRT, ABS -> arguments.subList(0, 1);
        case WHERE -> arguments.subList(1, 3);
        default -> List.of(node);
      };
    }
    return node instanceof Gather || isExtreme(node) ? arguments : List.of(node);
  }

  private boolean isZeroInSomeState(Expression expression) {
    List<Variable> categorical =
        Expressions.variables(expression).stream()
            .map(model::variable)
            .filter(variable -> variable.prior().family() == Family.CATEGORICAL)
            .toList();
    List<Map<String, double[]>> states = DiscreteStates.of(categorical);
    for (int k = 0; k < Math.max(states.size(), probes.size()); k++) {
      Map<String, double[]> values = new HashMap<>(probes.get(k % probes.size()));
      values.putAll(states.get(k % states.size()));
      if (Arrays.stream(Expressions.evaluate(expression, values)).anyMatch(value -> value == 0)) {
        return true;
      }
    }
    return false;
  }

  /** Whether it holds a choice that a continuous variable makes. */
  private boolean isSwitched(Expression expression) {
    return Expressions.nodes(List.of(expression)).stream().anyMatch(this::switches);
  }

  private boolean switches(Expression node) {
    if (node instanceof Elementwise elementwise && elementwise.function() instanceof Operator op) {
      return SWITCHES.contains(op) && varies(op == Operator.WHERE ? node.arguments().get(0) : node);
    }
    return isExtreme(node) && varies(node);
  }

  private static boolean isExtreme(Expression node) {
    return node instanceof Reduction reduction && reduction.kind() != Reduction.Kind.SUM;
  }

  /** Whether it uses a continuous variable, which may be one that a solution has added. */
  private boolean varies(Expression expression) {
    return Expressions.variables(expression).stream()
        .anyMatch(name -> continuous.contains(name) || !probes.get(0).containsKey(name));
  }
}
