package org.backwind.inference.mcmc;

import java.util.function.UnaryOperator;
import org.backwind.inference.Draws;
import org.backwind.model.Model;
import org.backwind.model.Sampling;
import org.jspecify.annotations.Nullable;

/**
 * What the chains explore in order to sample a model.
 *
 * @param sampled the model itself, or that of its hyperparameters with the state integrated out
 * @param completion turns draws of the second into draws of the first
 */
record Target(Model model, Model sampled, @Nullable UnaryOperator<Draws> completion) {
  static Target of(Model model, Sampling sampling) {
    return new Target(model, model, null);
  }

  boolean collapses() {
    return completion != null;
  }

  Draws complete(Draws draws) {
    return completion == null ? draws : completion.apply(draws);
  }
}
