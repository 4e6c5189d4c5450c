package org.backwind.inference.query;

import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Workspace;
import org.backwind.model.ErrorModel;
import org.backwind.model.ModelError;
import org.backwind.model.ModelException;
import org.backwind.model.Observations;
import org.backwind.model.error.ErrorCovariance;
import org.backwind.model.simulation.HeapProducts;
import org.backwind.model.simulation.Points;
import org.backwind.model.simulation.Prediction;

/**
 * The observations under an intervention that also changes their errors, such as a flux that scales
 * the model error. Each draw's residuals are whitened by the old errors and coloured by the new.
 */
final class RescaledErrors {
  /** Multiplications, counting a row's other work as so many more. They keep a query quick. */
  private static final double BUDGET = 2e8;

  private static final int PER_ROW = 100;
  private static final int LEAST_DRAWS = 400;
  private static final int TASKS = 8;

  /** Stands in for zero, which cannot be factored, when a row's only error is switched off. */
  private static final double LEAST_VARIANCE = 1e-150;

  /** Modelled values and signal, before and after, and the result. */
  private static final int ARRAYS = 5;

  private final Observations observations;
  private final Prediction before;
  private final Prediction after;

  /** The rows with a value and a finite error. */
  private final int[] rows;

  RescaledErrors(Observations observations, Points draws, Counterfactual world) {
    this.observations = observations;
    UpdatedProducts products = new UpdatedProducts();
    before = new Prediction(observations, draws.count(), draws::values, products::of);
    after =
        new Prediction(observations, draws.count(), e -> draws.values(world.of(e)), products::of);
    rows =
        IntStream.range(0, observations.rows())
            .filter(
                row ->
                    Double.isFinite(observations.values()[row] + observations.errors().sd()[row]))
            .toArray();
  }

  /** Whether an intervention changes the size or the persistence of the errors. */
  static boolean apply(Observations observations, Counterfactual world) {
    ErrorModel errors = observations.errors();
    ModelError model = errors.modelError();
    if (model == null) {
      return world.changes(errors.weight());
    }
    ModelError.Persistence persistence = model.persistence();
    return Stream.concat(
            Stream.of(
                errors.weight(),
                model.sd().source(),
                persistence == null ? null : persistence.timescale()),
            observations.terms().stream()
                .filter(
                    term ->
                        model.scale() != ModelError.Scale.CONSTANT
                            && model.of().contains(term.name()))
                .map(Observations.Term::source))
        .filter(Objects::nonNull)
        .anyMatch(world::changes);
  }

  static int draws(Observations observations) {
    long entries =
        observations.terms().stream().mapToLong(t -> HeapProducts.cost(t.sensitivity())).sum();
    return (int) Math.max(LEAST_DRAWS, BUDGET / (entries + (long) PER_ROW * observations.rows()));
  }

  static long memoryBytes(Observations observations) {
    return observations.errors().modelError() == null
        ? 0
        : (ARRAYS + 2L * observations.terms().size())
            * Double.BYTES
            * draws(observations)
            * observations.rows();
  }

  /** As draw × row. */
  double[] values() {
    double[] values = new double[before.count() * observations.rows()];
    Parallel.forRanges(
        before.count(),
        before.count() / TASKS + 1,
        (from, to) -> Workspace.run(() -> fill(from, to, values)));
    return values;
  }

  private void fill(int from, int to, double[] into) {
    ErrorCovariance errors = ErrorCovariance.of(observations, rows);
    double[] noise = new double[rows.length];
    for (int draw = from; draw < to; draw++) {
      Parallel.checkCancelled();

      int start = draw * observations.rows();
      for (int row = 0; row < observations.rows(); row++) {
        into[start + row] = after.modelled(draw, row) + before.residual(draw, row);
      }
      for (int k = 0; k < rows.length; k++) {
        noise[k] = before.residual(draw, rows[k]);
      }
      update(errors, before, draw).whiten(noise);
      update(errors, after, draw).colour(noise);
      double factor = Math.sqrt(before.weight(draw) / after.weight(draw));
      for (int k = 0; k < rows.length; k++) {
        into[start + rows[k]] = after.modelled(draw, rows[k]) + factor * noise[k];
      }
    }
  }

  private ErrorCovariance update(ErrorCovariance errors, Prediction prediction, int draw) {
    double[] variances = prediction.modelVariances(draw, rows, false);
    for (int k = 0; k < variances.length; k++) {
      variances[k] = Math.max(variances[k], LEAST_VARIANCE);
    }
    if (!(prediction.weight(draw) > 0) || !errors.update(variances, prediction.timescale(draw))) {
      throw new ModelException(
          "/intervene",
          "this leaves an error's sd undefined, or its weight or timescale not positive");
    }
    return errors;
  }
}
