package org.backwind.inference.mcmc;

import java.util.List;
import java.util.function.UnaryOperator;
import org.backwind.inference.Draws;
import org.backwind.inference.collapsed.Collapsed;
import org.backwind.model.Model;
import org.backwind.model.Sampling;
import org.backwind.model.density.Space;
import org.jspecify.annotations.Nullable;

/**
 * What the chains explore in order to sample a model.
 *
 * @param sampled the model itself, or that of its hyperparameters with the state integrated out
 * @param start where the chains of the sampled model start
 * @param completion turns draws of the second into draws of the first
 */
record Target(Model model, Model sampled, Start start, @Nullable UnaryOperator<Draws> completion) {
  /** A few hyperparameters need about this many times fewer gradients than a whole state does. */
  private static final double GAIN = 4;

  static Target of(Model model, Sampling sampling, Randomness random, Clock clock) {
    Collapsed collapsed = sampling.metropolisSteps() == null ? Collapsed.plan(model) : null;
    if (collapsed != null && collapsed.flopsPerEvaluation() < GAIN * collapsed.uncollapsedFlops()) {
      Model sampled = collapsed.hyperModel();
      Start start = Start.find(new Space(sampled), random, clock);
      List<double[]> modes = start.modes().stream().map(Mode::position).toList();
      if (Points.values(start.density(), modes).stream().allMatch(collapsed::accurateAt)) {
        long seed = random.source().nextLong();
        return new Target(model, sampled, start, draws -> collapsed.complete(draws, seed));
      }
    }
    return new Target(model, model, Start.find(new Space(model), random, clock), null);
  }

  boolean collapses() {
    return completion != null;
  }

  Draws complete(Draws draws) {
    return completion == null ? draws : completion.apply(draws);
  }
}
