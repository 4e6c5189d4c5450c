package org.backwind.inference.collapsed;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.backwind.model.Condition;
import org.backwind.model.ErrorModel;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.ModelError;
import org.backwind.model.Observations;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.gaussian.Affine;
import org.backwind.model.gaussian.Gaussianity;
import org.backwind.model.gaussian.Nesting;
import org.jspecify.annotations.Nullable;

/**
 * A model's variables, split into a state and the hyperparameters given which it is Gaussian.
 *
 * @param linear the hyperparameters that a prior mean or the modelled values depend on
 */
record Split(List<Variable> state, List<Variable> hyperparameters, List<Variable> linear) {
  /** The split with the largest state, or null if there is none. */
  static @Nullable Split of(Model model, Observations observations) {
    ErrorModel errors = observations.errors();
    ModelError modelError = errors.modelError();
    Layout all = Layout.of(model.variables());
    List<Expression> means = new ArrayList<>(List.of(observations.offset().source()));
    observations.terms().forEach(term -> means.add(term.source()));
    if (errors.degreesOfFreedom() != null
        || (modelError != null && modelError.scale() != ModelError.Scale.CONSTANT)
        || means.stream().anyMatch(mean -> Affine.of(mean, all) == null)) {
      return null;
    }
    Set<String> hyper = new HashSet<>();
    Consumer<Expression> excluded = expression -> hyper.addAll(Expressions.variables(expression));
    excluded.accept(errors.weight());
    if (modelError != null) {
      excluded.accept(modelError.sd().source());
      Stream.ofNullable(modelError.persistence())
          .map(ModelError.Persistence::timescale)
          .forEach(excluded);
    }
    model.conditions().stream().flatMap(Split::expressions).forEach(excluded);
    List<Variable> parentsFirst = model.parentsFirst();
    for (int k = parentsFirst.size() - 1; k >= 0; k--) {
      Variable variable = parentsFirst.get(k);
      Prior prior = variable.prior();
      if (hyper.contains(variable.name())
          || Gaussianity.family(variable) != null
          || Affine.of(Nesting.mean(variable), all) == null) {
        hyper.add(variable.name());
        hyper.addAll(prior.parents());
      } else {
        prior.parameters().stream().skip(1).forEach(excluded);
        Stream.ofNullable(prior.correlation()).flatMap(c -> c.lengths().stream()).forEach(excluded);
        means.add(Nesting.mean(variable));
      }
    }
    Set<String> inMeans =
        means.stream()
            .flatMap(mean -> Expressions.variables(mean).stream())
            .collect(Collectors.toSet());
    List<Variable> hyperparameters =
        model.variables().stream().filter(v -> hyper.contains(v.name())).toList();
    return new Split(
        model.variables().stream().filter(v -> !hyper.contains(v.name())).toList(),
        hyperparameters,
        hyperparameters.stream().filter(v -> inMeans.contains(v.name())).toList());
  }

  private static Stream<Expression> expressions(Condition condition) {
    if (condition instanceof Condition.Exact exact) {
      return Stream.of(exact.difference());
    } else if (condition instanceof Condition.Inequality inequality) {
      return Stream.of(inequality.lesser(), inequality.greater());
    } else if (condition instanceof Condition.Noisy noisy) {
      return noisy.parameters().stream();
    }
    return Stream.of(((Condition.LogLikelihood) condition).terms());
  }

  static int size(List<Variable> variables) {
    return variables.stream().mapToInt(Variable::size).sum();
  }
}
