package org.backwind.job;

import static org.backwind.job.document.Refusal.need;

import java.util.List;
import java.util.Map;
import org.backwind.job.array.Range;
import org.backwind.job.document.Field;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.simulation.Simulator;
import org.backwind.model.simulation.Simulator.Simulation;

/**
 * A synthetic experiment, from {@code observations.values.simulate}.
 *
 * @param truth of the variables that are not to be drawn from their priors
 */
record Experiment(Map<String, double[]> truth, long seed) {
  static Experiment read(Field values, SamplingReader reader) {
    Field field = values.expect("SimulatedValues").get("simulate").expect("Simulation");
    Long seed = field.get("seed").attempt(SamplingReader::seed);
    Field truth = field.get("truth");
    return new Experiment(
        truth.present() ? reader.byVariable(truth, Range.FINITE) : Map.of(), need(seed));
  }

  Simulation run(Model model) {
    try {
      return Simulator.simulate(model, truth, seed);
    } catch (ModelException cannot) {
      throw new InvalidJobException(
          List.of(new Fault(cannot.pointer(), String.valueOf(cannot.getMessage()))), false);
    }
  }
}
