package org.backwind.inference.mcmc;

import java.util.List;
import java.util.Map;
import org.backwind.linalg.Parallel;
import org.backwind.model.Layout;
import org.backwind.model.Variable;
import org.backwind.model.density.JointDensity;

/**
 * Random-walk Metropolis with the user's step sizes, one variable at a time. It uses no gradient.
 */
final class MetropolisSampler implements Sampler {
  private static final int BURN_IN = 500;

  private final Ensemble ensemble;
  private final Layout layout;

  /** The proposal's sd for each coordinate. */
  private final double[] steps;

  MetropolisSampler(Start start, Map<String, double[]> stepSizes, Randomness random) {
    JointDensity density = start.density().whole().retuned(start.density().tuning().straightened());
    List<double[]> positions =
        Points.move(
            start.density(), density, Scatter.about(start.density(), start.modes(), random));
    ensemble = new Ensemble(density, positions, random);
    layout = density.space().continuous();
    steps = new double[density.dimension()];
    for (int i = 0; i < steps.length; i++) {
      double[] given = stepSizes.get(layout.owner(i).name());
      // The level of an inequality has no step from the user, and a coordinate scaled to its
      // spread.
      double step =
          given == null
              ? 1
              : given[given.length == 1 ? 0 : layout.position(i)] / density.slope(i, 0);
      steps[i] = density.idle(i) ? 0 : step;
    }
  }

  @Override
  public Ensemble ensemble() {
    return ensemble;
  }

  @Override
  public Tally transition(int group) {
    Chains chains = ensemble.group(group);
    Tally tally = new Tally();
    for (Variable variable : layout.variables()) {
      Parallel.checkCancelled();
      int first = layout.offset(variable.name());
      tally.transitions += chains.count();
      tally.accepted +=
          chains.metropolis(
              proposal -> {
                for (int i = first; i < first + variable.size(); i++) {
                  proposal[i] += steps[i] * chains.random.normal();
                }
              });
    }
    return tally;
  }

  @Override
  public void warmUp(Clock clock) {
    Parallel.forEach(
        ensemble.groups(),
        group -> {
          for (int i = 0; i < BURN_IN && !clock.expired(); i++) {
            transition(group);
          }
        });
  }

  /** The steps are the user's, so the draws that are thrown away are simply a longer burn-in. */
  @Override
  public void retune(boolean diverged, int length, Clock clock) {}

  @Override
  public long gradients() {
    return ensemble.gradients();
  }
}
