package org.backwind.inference.analytic;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.gaussian.Affine;
import org.jspecify.annotations.Nullable;

/**
 * A Gaussian model as matrices. Readings are functions of the state x, and constraints of the
 * innovations e.
 *
 * @param modelled every row of the observations, fitted or not
 * @param observed the fitted rows, if there are any
 * @param conditions the readings that are not observations
 */
record Problem(
    Model model,
    StatePrior prior,
    @Nullable Design modelled,
    @Nullable Readings observed,
    List<Readings> conditions,
    Affine constraints) {

  static Problem of(Model model) {
    StatePrior prior = StatePrior.of(model);
    Observations observations = model.observations();
    return of(model, prior, observations == null ? null : Design.of(observations, prior.layout()));
  }

  private static Problem of(Model model, StatePrior prior, @Nullable Design modelled) {
    Observations observations = model.observations();
    Readings observed =
        observations == null || modelled == null ? null : observed(observations, modelled, prior);
    Readings noisy = NoisyConditions.of(model, prior.layout());
    ExactConditions exact = ExactConditions.of(model, prior);
    Readings scaffold =
        exact.scaffold(new Stack(present(observed, noisy), prior.layout().size()), prior);
    return new Problem(model, prior, modelled, observed, present(noisy, scaffold), exact.affine());
  }

  private static @Nullable Readings observed(
      Observations observations, Design modelled, StatePrior prior) {
    int[] rows = observations.fittedRows();
    if (rows.length == 0) {
      return null;
    }
    Design residual =
        observations.design()
            ? modelled.lessModelledAt(prior.state().constant(), rows)
            : modelled.less(observations.values(), rows);
    return new Readings(
        residual, KnownErrors.of(observations, rows), KnownErrors.weight(observations));
  }

  private static List<Readings> present(@Nullable Readings first, @Nullable Readings second) {
    return Stream.concat(Stream.ofNullable(first), Stream.ofNullable(second)).toList();
  }

  /** The same with other rows in use. It shares the prior's matrices. */
  Problem using(boolean[] use) {
    Observations o = Objects.requireNonNull(model.observations());
    Observations other =
        new Observations(
            o.terms(), o.values(), use, o.design(), o.offset(), o.errors(), o.labels());
    return of(
        new Model(model.variables(), other, model.totals(), model.quantities(), model.conditions()),
        prior,
        modelled);
  }

  Stack readings() {
    return new Stack(
        Stream.concat(Stream.ofNullable(observed), conditions.stream()).toList(), size());
  }

  int size() {
    return prior.layout().size();
  }

  boolean design() {
    return model.observations() != null && model.observations().design();
  }
}
