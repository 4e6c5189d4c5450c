package org.backwind.inference.analytic;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.DoubleStream;
import org.backwind.model.Condition;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.gaussian.Affine;
import org.jspecify.annotations.Nullable;

/** Conditions of the form data ~ normal(affine, known sd), or lognormal, as readings. */
final class NoisyConditions {
  private NoisyConditions() {}

  /** Null if the model has none. */
  static @Nullable Readings of(Model model, Layout layout) {
    List<Affine> residuals = new ArrayList<>();
    DoubleStream.Builder sd = DoubleStream.builder();
    for (Condition condition : model.conditions()) {
      if (condition instanceof Condition.Noisy noisy) {
        double[] data = noisy.data();
        int size =
            Math.max(
                data.length,
                noisy.parameters().stream().mapToInt(Expression::size).max().orElseThrow());
        double[] observed = new double[size];
        for (int i = 0; i < size; i++) {
          double value = data[data.length == 1 ? 0 : i];
          observed[i] = noisy.family() == Family.LOGNORMAL ? Math.log(value) : value;
          double spread = StatePrior.known(noisy.parameters().get(1), i);
          if (!Double.isFinite(observed[i])
              || !(spread * spread >= Double.MIN_NORMAL
                  && spread > 0
                  && Double.isFinite(spread * spread))) {
            throw new ModelException(
                noisy.pointer(),
                "element %d cannot hold: a %s with an sd of %s has no density at %s"
                    .formatted(i, noisy.family().jobName(), spread, value));
          }
          sd.add(spread);
        }
        residuals.add(
            StatePrior.affine(Expressions.repeat(noisy.parameters().get(0), size), layout)
                .minus(observed));
      }
    }
    Affine all = Affine.stack(residuals, layout.size());
    return all.size() == 0
        ? null
        : Readings.independent(Design.of(all.slope(), all.constant()), sd.build().toArray());
  }
}
