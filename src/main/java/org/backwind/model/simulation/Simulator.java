package org.backwind.model.simulation;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.apache.commons.rng.sampling.distribution.TSampler;
import org.backwind.linalg.Workspace;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.Observations;
import org.backwind.model.Variable;
import org.backwind.model.error.ErrorCovariance;

/** Makes a synthetic experiment: a truth from the priors, then observations from the truth. */
public final class Simulator {
  private static final String POINTER = "/observations/values/simulate";

  /**
   * A synthetic experiment.
   *
   * @param truth the value of every variable
   * @param values one for each row; NaN for a row whose sd is infinite
   * @param model the given one, with these values
   */
  public record Simulation(Map<String, double[]> truth, double[] values, Model model) {}

  private Simulator() {}

  /**
   * The model's own values and its conditions play no part, and {@code scale: observed} uses the
   * modelled signal.
   *
   * @param given the true values of some variables, where a single value repeats to fit
   * @throws ModelException if something cannot be drawn
   */
  public static Simulation simulate(Model model, Map<String, double[]> given, long seed) {
    return Workspace.scoped(
        () -> {
          Observations old = Objects.requireNonNull(model.observations());
          Points truth = truth(model, given, RandomStreams.seed(seed, "truth"));
          double[] values = values(new Prediction(old, truth), RandomStreams.of(seed, "errors"));
          Observations filled =
              new Observations(
                  old.terms(), values, old.use(), false, old.offset(), old.errors(), old.labels());
          return new Simulation(
              truth.variables(),
              values,
              new Model(
                  model.variables(),
                  filled,
                  model.totals(),
                  model.quantities(),
                  model.conditions()));
        });
  }

  private static Points truth(Model model, Map<String, double[]> given, long seed) {
    Points truth = new Points(1, new LinkedHashMap<>());
    for (Variable variable : model.parentsFirst()) {
      double[] known = given.get(variable.name());
      double[] value =
          known == null
              ? PriorSampler.draw(variable, truth, seed)
              : IntStream.range(0, variable.size())
                  .mapToDouble(i -> known[i % known.length])
                  .toArray();
      if (!Arrays.stream(value).allMatch(Double::isFinite)) {
        throw new ModelException(
            POINTER + "/truth",
            ("%s cannot be drawn from its prior, which is flat, has invalid parameters, or is both"
                    + " bounded and correlated with more than %d elements; give its truth")
                .formatted(variable.name(), BoundedNormal.MOST_ELEMENTS));
      }
      truth.variables().put(variable.name(), value);
    }
    return truth;
  }

  private static double[] values(Prediction prediction, UniformRandomProvider random) {
    Observations observations = prediction.observations();
    int[] rows =
        IntStream.range(0, observations.rows())
            .filter(row -> Double.isFinite(observations.errors().sd()[row]))
            .toArray();
    ErrorCovariance covariance = ErrorCovariance.of(observations, rows);
    if (!(prediction.weight(0) > 0 && prediction.degreesOfFreedom(0) > 0)
        || !covariance.update(prediction.modelVariances(0, rows, false), prediction.timescale(0))) {
      throw new ModelException(
          POINTER,
          "the errors cannot be drawn: at the truth an error sd, weight, timescale or"
              + " degreesOfFreedom is not positive");
    }
    ContinuousSampler noise = TSampler.of(random, prediction.degreesOfFreedom(0));
    double[] errors = noise.samples(rows.length).toArray();
    covariance.colour(errors);
    double[] values = new double[observations.rows()];
    Arrays.fill(values, Double.NaN);
    for (int k = 0; k < rows.length; k++) {
      values[rows[k]] =
          prediction.modelled(0, rows[k]) + errors[k] / Math.sqrt(prediction.weight(0));
      if (!Double.isFinite(values[rows[k]])) {
        throw new ModelException(
            POINTER, "the simulated value of row " + rows[k] + " is " + values[rows[k]]);
      }
    }
    return values;
  }
}
