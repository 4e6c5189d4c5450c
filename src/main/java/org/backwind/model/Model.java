package org.backwind.model;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.backwind.model.expression.Expression;
import org.jspecify.annotations.Nullable;

/**
 * A Bayesian inverse problem. Its expressions refer to variables alone: totals, quantities and data
 * are written out in them.
 *
 * @param variables in the order of the job's priors, which need not put parents first
 */
public record Model(
    List<Variable> variables,
    @Nullable Observations observations,
    List<Derived> totals,
    List<Derived> quantities,
    List<Condition> conditions) {

  public Variable variable(String name) {
    return variables.stream().filter(v -> v.name().equals(name)).findFirst().orElseThrow();
  }

  /** The variables, each after those that its prior uses. */
  public List<Variable> parentsFirst() {
    Map<String, Variable> ordered = new LinkedHashMap<>();
    variables.forEach(variable -> addWithParents(variable, ordered));
    return List.copyOf(ordered.values());
  }

  private void addWithParents(Variable variable, Map<String, Variable> ordered) {
    if (!ordered.containsKey(variable.name())) {
      variable.prior().parents().forEach(parent -> addWithParents(variable(parent), ordered));
      ordered.put(variable.name(), variable);
    }
  }

  /** The model with each of its expressions rewritten. */
  public Model map(UnaryOperator<Expression> rewrite) {
    UnaryOperator<Derived> derived =
        d -> new Derived(d.name(), rewrite.apply(d.expression()), d.labels(), d.units());
    return new Model(
        variables.stream()
            .map(v -> new Variable(v.name(), v.prior().map(rewrite), v.labels(), v.units()))
            .toList(),
        observations == null ? null : observations.map(rewrite),
        totals.stream().map(derived).toList(),
        quantities.stream().map(derived).toList(),
        conditions.stream().map(condition -> condition.map(rewrite)).toList());
  }
}
