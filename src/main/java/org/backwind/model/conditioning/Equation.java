package org.backwind.model.conditioning;

import java.util.Collections;
import java.util.List;
import org.backwind.model.Condition;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;

/**
 * {@code side == target}, still to be solved. An inequality becomes an equation whose target is a
 * new variable, its level, which is flat over the values that the inequality allows.
 *
 * @param sources the conditions that it stands for
 */
record Equation(List<Condition> sources, Expression side, Expression target, List<Level> levels) {
  /** A new variable, and the expression that it stands for. */
  record Level(Variable variable, Expression meaning) {
    static Level of(String name, Expression meaning, double lower, double upper) {
      Prior flat =
          new Prior(
              Family.FLAT,
              List.of(),
              Expressions.constant(lower),
              Expressions.constant(upper),
              null);
      return new Level(
          new Variable(name, flat, Collections.nCopies(meaning.size(), ""), null), meaning);
    }
  }

  String pointer() {
    return sources.get(0).pointer();
  }

  /** Whether the density can take it as a wall instead. */
  boolean optional() {
    return sources.stream().allMatch(Condition.Inequality.class::isInstance);
  }

  static Equation together(List<Equation> equations) {
    return new Equation(
        equations.stream().flatMap(e -> e.sources.stream()).distinct().toList(),
        Expressions.concatenate(equations.stream().map(Equation::side).toList()),
        Expressions.concatenate(equations.stream().map(Equation::target).toList()),
        equations.stream().flatMap(e -> e.levels.stream()).toList());
  }
}
