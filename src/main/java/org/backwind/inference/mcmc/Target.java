package org.backwind.inference.mcmc;

import java.util.List;
import java.util.function.UnaryOperator;
import org.backwind.inference.Draws;
import org.backwind.inference.collapsed.Collapsed;
import org.backwind.model.Layout;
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
 * @param spacing the transitions for each kept draw: more where a completion is the dearer
 */
record Target(
    Model model,
    Model sampled,
    Start start,
    @Nullable UnaryOperator<Draws> completion,
    int spacing) {
  /** What it costs to draw, check and store one element, and the least that an evaluation does. */
  private static final double ELEMENT_FLOPS = 1000;

  private static final double LEAST_FLOPS = 3e5;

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
        double state = ELEMENT_FLOPS * Layout.of(model.variables()).size();
        int spacing = state > LEAST_FLOPS + collapsed.flopsPerEvaluation() ? 3 : 1;
        return new Target(model, sampled, start, draws -> collapsed.complete(draws, seed), spacing);
      }
    }
    return new Target(model, model, Start.find(new Space(model), random, clock), null, 1);
  }

  boolean collapses() {
    return completion != null;
  }

  Draws complete(Draws draws) {
    return completion == null ? draws : completion.apply(draws);
  }
}
