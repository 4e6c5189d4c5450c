package org.backwind.model.expression;

import java.util.List;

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

  @Override
  protected Step step(Slots slots) {
    double[][] in = slots.argument(0).value;
    return new Step() {
      @Override
      public void forward() {
        for (int lane = 0; lane < in.length; lane++) {
          double[] x = in[lane];
          double result = x[0];
          for (int i = 1; i < x.length; i++) {
            result =
                kind == Kind.SUM
                    ? result + x[i]
                    : kind == Kind.MIN ? Math.min(result, x[i]) : Math.max(result, x[i]);
          }
          slots.value[lane][0] = result;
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
