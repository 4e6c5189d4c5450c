package org.backwind.model.gaussian;

import java.util.List;
import java.util.Objects;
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
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a posterior is exactly Gaussian: normal or flat priors, normal errors, means that
 * are affine in the variables, and spreads that do not depend on them.
 */
public final class Gaussianity {
  private final Layout state;

  private Gaussianity(Layout state) {
    this.state = state;
  }

  /** Why the posterior is not Gaussian, as a clause for the user, or null if it is. */
  public static @Nullable String obstacle(Model model) {
    Layout state = Layout.of(model.variables());
    Gaussianity check = new Gaussianity(state);
    return Stream.of(
            state.variables().stream().map(Gaussianity::family),
            state.variables().stream().map(check::parameters),
            Stream.ofNullable(model.observations()).map(check::errors),
            Stream.ofNullable(model.observations()).map(check::mean),
            model.conditions().stream().map(check::condition))
        .flatMap(reasons -> reasons)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Why a variable's own distribution is not normal or flat, or null. */
  public static @Nullable String family(Variable variable) {
    Prior prior = variable.prior();
    if (prior.family() != Family.NORMAL && prior.family() != Family.FLAT) {
      return "the prior of %s is %s, not normal or flat"
          .formatted(variable.name(), prior.family().jobName());
    }
    return prior.truncated() ? "the prior of " + variable.name() + " has a bound" : null;
  }

  private @Nullable String parameters(Variable variable) {
    Prior prior = variable.prior();
    if (prior.family() == Family.FLAT) {
      return null;
    }
    List<Expression> lengths =
        prior.correlation() == null ? List.of() : prior.correlation().lengths();
    return first(
        known("the prior sd of " + variable.name(), List.of(prior.parameters().get(1))),
        known("the correlation length of " + variable.name(), lengths),
        linear("the prior mean of " + variable.name(), prior.parameters().get(0)));
  }

  private @Nullable String errors(Observations observations) {
    ErrorModel errors = observations.errors();
    if (errors.degreesOfFreedom() != null) {
      return "the errors are Student t, since observations.degreesOfFreedom is given";
    }
    String weight = known("observations.weight", List.of(errors.weight()));
    ModelError modelError = errors.modelError();
    if (modelError == null) {
      return weight;
    }
    ModelError.Persistence persistence = modelError.persistence();
    return first(
        weight,
        known("modelError.sd", List.of(modelError.sd().source())),
        known(
            "modelError.timescale",
            persistence == null ? List.of() : List.of(persistence.timescale())),
        hasKnownScale(observations, modelError)
            ? null
            : "modelError.scale makes the size of the errors depend on the variables");
  }

  /** An observed scale is known when nothing but the signal and a known offset is modelled. */
  private static boolean hasKnownScale(Observations observations, ModelError modelError) {
    return switch (modelError.scale()) {
      case CONSTANT -> true;
      case MODELLED -> false;
      case OBSERVED ->
          !observations.design()
              && observations.offset().source() instanceof Constant
              && observations.terms().stream()
                  .allMatch(term -> modelError.of().contains(term.name()));
    };
  }

  private @Nullable String mean(Observations observations) {
    String reason = linear("observations.offset", observations.offset().source());
    for (Observations.Term term : observations.terms()) {
      reason = first(reason, linear(term.name() + ", which has a sensitivity,", term.source()));
    }
    return reason;
  }

  private @Nullable String condition(Condition condition) {
    String name = "the condition at " + condition.pointer();
    if (condition instanceof Condition.Exact exact) {
      return linear(name, exact.difference());
    } else if (condition instanceof Condition.Noisy noisy) {
      // Lognormal data are normal data once their logarithm is taken.
      if (noisy.family() != Family.NORMAL && noisy.family() != Family.LOGNORMAL) {
        return "%s is %s, not normal".formatted(name, noisy.family().jobName());
      }
      return first(
          known("the sd in " + name, List.of(noisy.parameters().get(1))),
          linear("the mean in " + name, noisy.parameters().get(0)));
    }
    return condition instanceof Condition.Inequality
        ? name + " is an inequality"
        : "the job has a logLikelihood of its own";
  }

  private @Nullable String known(String what, List<Expression> expressions) {
    String names = names(expressions);
    return names.isEmpty() ? null : what + " is inferred: it depends on " + names;
  }

  private @Nullable String linear(String what, Expression expression) {
    return Affine.of(expression, state) != null
        ? null
        : what + " is not linear in " + names(List.of(expression));
  }

  private String names(List<Expression> expressions) {
    return expressions.stream()
        .flatMap(expression -> Expressions.variables(expression).stream())
        .filter(state::contains)
        .distinct()
        .collect(Collectors.joining(", "));
  }

  private static @Nullable String first(@Nullable String... reasons) {
    return Stream.of(reasons).filter(Objects::nonNull).findFirst().orElse(null);
  }
}
