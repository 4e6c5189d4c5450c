package org.backwind.model.conditioning;

import static org.backwind.model.expression.KnownZeros.with;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.backwind.model.Model;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Operator;
import org.backwind.model.simulation.Points;
import org.jspecify.annotations.Nullable;

/**
 * Elements whose prior sd is zero have no density to sample. Each gives way to a standard normal,
 * or lognormal, stand-in that nothing uses, which leaves the others' joint prior as it was.
 *
 * @param free the model with the stand-ins
 * @param values each variable that has fixed elements, in terms of the free model's variables
 */
public record FixedElements(Model free, Map<String, Expression> values) {
  public static FixedElements of(Model model) {
    Map<String, Expression> values = new HashMap<>();
    Map<String, Variable> free = new HashMap<>();
    for (Variable variable : model.parentsFirst()) {
      Prior prior = variable.prior();
      int[] fixed = variable.fixedElements();
      if (fixed.length > 0) {
        Expression centre =
            Expressions.gather(
                Expressions.repeat(prior.parameters().get(0), variable.size()), fixed);
        Expression value =
            prior.family() == Family.LOGNORMAL ? Expressions.apply(Operator.EXP, centre) : centre;
        values.put(
            variable.name(),
            Expressions.replace(
                variable.reference(), fixed, Expressions.substitute(value, values)));
        prior = standIn(variable, fixed);
      }
      free.put(
          variable.name(),
          new Variable(variable.name(), prior, variable.labels(), variable.units()));
    }
    List<Variable> variables = model.variables().stream().map(v -> free.get(v.name())).toList();
    Model standing =
        new Model(
            variables,
            model.observations(),
            model.totals(),
            model.quantities(),
            model.conditions());
    return new FixedElements(
        values.isEmpty() ? model : standing.map(e -> Expressions.substitute(e, values)), values);
  }

  private static Prior standIn(Variable variable, int[] fixed) {
    Prior prior = variable.prior();
    int size = variable.size();
    return new Prior(
        prior.family(),
        List.of(
            with(prior.parameters().get(0), size, fixed, 0),
            with(prior.parameters().get(1), size, fixed, 1)),
        open(prior.lower(), size, fixed, Double.NEGATIVE_INFINITY),
        open(prior.upper(), size, fixed, Double.POSITIVE_INFINITY),
        prior.correlation());
  }

  private static @Nullable Expression open(
      @Nullable Expression bound, int size, int[] fixed, double infinity) {
    return bound == null ? null : with(bound, size, fixed, infinity);
  }

  /** Turns draws of the free model into those of the model. */
  public Map<String, double[]> restore(Points draws) {
    Map<String, double[]> restored = new LinkedHashMap<>(draws.variables());
    values.forEach((name, value) -> restored.put(name, draws.evaluate(value)));
    return restored;
  }
}
