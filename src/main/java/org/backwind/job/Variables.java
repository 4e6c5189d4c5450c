package org.backwind.job;

import static org.backwind.job.document.Refusal.need;
import static org.backwind.job.document.Wording.quote;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.backwind.job.array.Range;
import org.backwind.job.array.Span;
import org.backwind.job.array.Units;
import org.backwind.job.document.Field;
import org.backwind.job.document.Place;
import org.backwind.job.formula.Formulas;
import org.backwind.job.formula.Scope;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Reference;
import org.jspecify.annotations.Nullable;

/** The variables read so far, and the fields in which one stands for a positive number. */
final class Variables {
  /** A normal this many sds above zero is positive for every practical purpose. */
  private static final double CLEAR_OF_ZERO = 5;

  private final Scope scope;
  private final Map<String, Variable> read = new HashMap<>();

  Variables(Scope scope) {
    this.scope = scope;
  }

  Scope scope() {
    return scope;
  }

  void add(Variable variable) {
    read.put(variable.name(), variable);
  }

  /** A declared variable. One that is at fault adds no further fault. */
  Variable get(String name) {
    return need(read.get(name));
  }

  /** A single positive number, or an expression for one. */
  Expression positive(Field field) {
    Expression value = Formulas.read(field, scope).expression();
    if (value.size() != 1) {
      throw field.fault("must be a single value, and has " + value.size() + " elements");
    }
    if (value instanceof Constant known) {
      Range.POSITIVE.check(field, known.values());
    }
    requireNeverNegative(field, value);
    return value;
  }

  /** As {@link #positive(Field)}, in a place with fixed units. */
  Expression positive(Field field, String units) {
    Expression value = positive(field);
    implyUnits(value, units);
    String stated = value instanceof Reference reference ? get(reference.name()).units() : null;
    double factor = Units.physical(stated) ? Units.factor(field, stated, units, 1) : 1;
    return factor == 1 ? value : Expressions.multiply(value, Expressions.constant(factor));
  }

  /** A duration, or an expression in hours. */
  Expression hours(Field field) {
    String text = Formulas.isFormula(field) && !scope.knows(field.text()) ? field.text() : "";
    Span span = Span.parse(text);
    if (span != null) {
      return Expressions.constant(span.seconds() / 3600);
    }
    if (text.matches("-?P[-\\dT][-\\w.]*|[\\d.]+ ?[a-zA-Z]+")) {
      throw field.fault(
          "is " + quote(text) + ", which is not a positive ISO 8601 duration such as PT6H or P30D");
    }
    return positive(field, "h");
  }

  /** Gives a variable that states no units those of the place where it stands. */
  void implyUnits(Expression value, @Nullable String units) {
    if (value instanceof Reference reference) {
      read.computeIfPresent(
          reference.name(),
          (name, v) -> v.units() == null ? new Variable(name, v.prior(), v.labels(), units) : v);
    }
  }

  /** Refuses a variable whose prior goes below zero, in a place where that has no meaning. */
  void requireNeverNegative(Place place, Expression value) {
    Variable variable = value instanceof Reference reference ? read.get(reference.name()) : null;
    if (variable != null && reachesBelowZero(variable.prior(), variable.size())) {
      throw place.fault(
          ("must be positive, but the prior of %s allows negative values; give it a"
                  + " 'lower' of 0 or more")
              .formatted(quote(variable.name())));
    }
  }

  private static boolean reachesBelowZero(Prior prior, int size) {
    List<Expression> parameters = prior.parameters();
    Expression lower = prior.family() == Family.UNIFORM ? parameters.get(0) : prior.lower();
    if (prior.family().supportLower() >= 0 || (lower != null && !(lower instanceof Constant))) {
      return false;
    }
    for (int i = 0; i < size; i++) {
      boolean bounded = lower instanceof Constant bound && bound.at(i) >= 0;
      boolean clear =
          prior.family() == Family.NORMAL
              && parameters.get(0) instanceof Constant mean
              && parameters.get(1) instanceof Constant sd
              && mean.at(i) >= CLEAR_OF_ZERO * sd.at(i);
      if (!bounded && !clear) {
        return true;
      }
    }
    return false;
  }
}
