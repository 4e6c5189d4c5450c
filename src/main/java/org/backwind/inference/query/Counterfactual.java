package org.backwind.inference.query;

import static org.backwind.model.expression.Expressions.add;
import static org.backwind.model.expression.Expressions.apply;
import static org.backwind.model.expression.Expressions.constant;
import static org.backwind.model.expression.Expressions.divide;
import static org.backwind.model.expression.Expressions.multiply;
import static org.backwind.model.expression.Expressions.subtract;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.backwind.model.Correlation;
import org.backwind.model.Derived;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.Prior;
import org.backwind.model.Query.Intervention;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.distribution.Marginal;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.KnownZeros;
import org.backwind.model.expression.Operator;
import org.backwind.model.expression.ScalarFunction;

/**
 * The world after some interventions, as functions of the variables as they were. Each variable is
 * a function of its parents and its own noise. The noise is read off the old values and kept, so a
 * descendant stays at the same quantile of its changed prior, and nothing else moves.
 */
final class Counterfactual {
  private final Map<String, Expression> changed = new LinkedHashMap<>();

  Counterfactual(Model model, List<Intervention> interventions) {
    for (Variable variable : model.parentsFirst()) {
      List<Intervention> own =
          interventions.stream().filter(i -> i.variable().equals(variable.name())).toList();
      boolean whole = own.stream().mapToInt(i -> i.positions().length).sum() == variable.size();
      boolean follows =
          !whole && !Collections.disjoint(variable.prior().parents(), changed.keySet());
      Expression value = follows ? withSameNoise(variable) : variable.reference();
      for (Intervention intervention : own) {
        value = Expressions.replace(value, intervention.positions(), intervention.value());
      }
      if (follows || !own.isEmpty()) {
        changed.put(variable.name(), value);
      }
    }
  }

  Expression of(Expression expression) {
    return Expressions.substitute(expression, changed);
  }

  List<Derived> of(List<Derived> subjects) {
    return subjects.stream()
        .map(s -> new Derived(s.name(), of(s.expression()), s.labels(), s.units()))
        .toList();
  }

  boolean changes(Expression expression) {
    return !Collections.disjoint(Expressions.variables(expression), changed.keySet());
  }

  private Expression withSameNoise(Variable variable) {
    Prior prior = variable.prior();
    Correlation correlation = prior.correlation();
    if (prior.family() == Family.CATEGORICAL) {
      throw ambiguous(variable, "probabilities");
    }
    if (correlation != null && correlation.lengths().stream().anyMatch(this::changes)) {
      throw ambiguous(variable, "correlation length");
    }
    Expression x = variable.reference();
    if (prior.family() == Family.NORMAL && !prior.truncated()) {
      return withSameScore(x, variable);
    }
    if (prior.family() == Family.LOGNORMAL && !prior.truncated()) {
      return apply(Operator.EXP, withSameScore(apply(Operator.LOG, x), variable));
    }
    List<Expression> before = new ArrayList<>(prior.parameters());
    before.add(Objects.requireNonNullElse(prior.lower(), constant(Double.NEGATIVE_INFINITY)));
    before.add(Objects.requireNonNullElse(prior.upper(), constant(Double.POSITIVE_INFINITY)));
    List<Expression> arguments = new ArrayList<>(List.of(x));
    arguments.addAll(before);
    before.forEach(argument -> arguments.add(of(argument)));
    return apply(new SameQuantile(prior.family()), arguments.toArray(Expression[]::new));
  }

  /** mean′ + (x − mean)·sd′/sd, which stays affine if only the mean changes. */
  private Expression withSameScore(Expression x, Variable variable) {
    Prior prior = variable.prior();
    Expression mean = prior.parameters().get(0);
    Expression sd = prior.parameters().get(1);
    Expression departure = subtract(x, mean);
    Expression moved = changes(sd) ? multiply(departure, divide(of(sd), sd)) : departure;
    return add(of(mean), KnownZeros.with(moved, x.size(), variable.fixedElements(), 0));
  }

  private static ModelException ambiguous(Variable variable, String what) {
    return new ModelException(
        "/intervene",
        ("this changes the %s of %s, whose value with the same noise then has no single meaning;"
                + " intervene on the whole of %2$s as well, or run a new job")
            .formatted(what, variable.name()));
  }

  /** Of (x, then parameters and bounds before, then the same after). It is never differentiated. */
  private record SameQuantile(Family family) implements ScalarFunction {
    @Override
    public double apply(int element, double[] a, double[] partials) {
      int after = 1 + a.length / 2;
      return marginal(a, after).quantile(marginal(a, 1).cdf(a[0]));
    }

    private Marginal marginal(double[] a, int from) {
      int bounds = from + family.parameters().size();
      return Marginal.of(family, Arrays.copyOfRange(a, from, bounds), a[bounds], a[bounds + 1]);
    }
  }
}
