package org.backwind.model.density;

import java.util.List;
import org.backwind.linalg.Vectors;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Slots;
import org.backwind.model.expression.Step;

/** −Σz²/2, as one node because it is on the sampler's hottest path. */
final class StandardNormalDensity extends Expression {
  StandardNormalDensity(Expression z) {
    super(1, List.of(z));
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new StandardNormalDensity(replacements.get(0));
  }

  @Override
  protected Step step(Slots slots) {
    double[][] z = slots.argument(0).value();
    return new Step() {
      @Override
      public void forward() {
        for (int lane = 0; lane < z.length; lane++) {
          slots.value()[lane][0] = -0.5 * Vectors.dot(z[lane], z[lane]);
        }
      }

      @Override
      public void backward() {
        for (int lane = 0; lane < z.length; lane++) {
          Vectors.addScaled(-slots.adjoint()[lane][0], z[lane], slots.argument(0).adjoint()[lane]);
        }
      }
    };
  }
}
