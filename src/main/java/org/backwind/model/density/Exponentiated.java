package org.backwind.model.density;

import java.util.Arrays;
import java.util.List;
import org.backwind.linalg.Vectors;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Slots;
import org.backwind.model.expression.Step;

/** eʸ for a y that is near some typical values, which lets a force take it roughly. */
final class Exponentiated extends Expression {
  private final double[] typical;
  private final boolean rough;

  Exponentiated(Expression y, double[] typical, boolean rough) {
    super(y.size(), List.of(y));
    this.typical = typical;
    this.rough = rough;
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new Exponentiated(replacements.get(0), typical, rough);
  }

  @Override
  protected Step step(Slots slots) {
    double[] units = Arrays.stream(typical).map(Math::exp).toArray();
    return new Step() {
      @Override
      public void forward() {
        for (int lane = 0; lane < slots.lanes(); lane++) {
          double[] x = slots.value()[lane];
          Vectors.copy(slots.argument(0).value()[lane], x);
          Vectors.addScaled(-1, typical, x);
          Vectors.exp(x, rough);
        }
        Vectors.multiplyEach(units, slots.value(), slots.value());
      }

      @Override
      public void backward() {
        for (int lane = 0; lane < slots.lanes(); lane++) {
          double[] x = slots.value()[lane];
          double[] byX = slots.adjoint()[lane];
          double[] byY = slots.argument(0).adjoint()[lane];
          for (int i = 0; i < x.length; i++) {
            byY[i] += byX[i] * x[i];
          }
        }
      }
    };
  }
}
