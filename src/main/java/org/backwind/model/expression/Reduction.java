package org.backwind.model.expression;

import java.util.List;
import org.backwind.linalg.Vectors;

/** The sum, the least or the greatest of a vector's elements. */
public final class Reduction extends Expression {
  /** How the elements combine. */
  public enum Kind {
    SUM,
    MIN,
    MAX
  }

  private final Kind kind;

  Reduction(Kind kind, Expression argument) {
    super(1, List.of(argument));
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new Reduction(kind, replacements.get(0));
  }

  private double extreme(double[] x) {
    double result = x[0];
    for (double value : x) {
      result = kind == Kind.MIN ? Math.min(result, value) : Math.max(result, value);
    }
    return result;
  }

  @Override
  protected Step step(Slots slots) {
    double[][] in = slots.argument(0).value;
    return new Step() {
      @Override
      public void forward() {
        for (int lane = 0; lane < in.length; lane++) {
          slots.value[lane][0] = kind == Kind.SUM ? Vectors.sum(in[lane]) : extreme(in[lane]);
        }
      }

      @Override
      public void backward() {
        for (int lane = 0; lane < in.length; lane++) {
          double[] into = slots.argument(0).adjoint()[lane];
          double adjoint = slots.adjoint()[lane][0];
          for (int i = 0; i < into.length; i++) {
            if (kind == Kind.SUM) {
              into[i] += adjoint;
            } else if (in[lane][i] == slots.value[lane][0]) {
              into[i] += adjoint;
              break;
            }
          }
        }
      }
    };
  }
}
