package org.backwind.model.expression;

import java.util.List;
import java.util.stream.IntStream;

/** A function applied element by element. An argument with a single value repeats to fit. */
public final class Elementwise extends Expression {
  private final ScalarFunction function;

  Elementwise(ScalarFunction function, int size, List<Expression> arguments) {
    super(size, arguments);
    this.function = function;
  }

  public ScalarFunction function() {
    return function;
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new Elementwise(function, size(), replacements);
  }

  @Override
  protected Step step(Slots slots) {
    return new Sweep(slots);
  }

  private final class Sweep implements Step {
    private final Slots slots;
    private final double[] x = new double[arguments().size()];
    private final double[] d = new double[x.length];
    private final double[][] inputs = new double[x.length][];

    /** The positions of the differentiated arguments, and their partials by lane and element. */
    private final int[] active;

    private final double[][][] partials;

    Sweep(Slots slots) {
      this.slots = slots;
      active =
          IntStream.range(0, x.length).filter(k -> slots.argument(k).differentiated()).toArray();
      partials = new double[slots.lanes()][active.length][size()];
    }

    @Override
    public void forward() {
      for (int lane = 0; lane < slots.lanes(); lane++) {
        for (int k = 0; k < x.length; k++) {
          inputs[k] = slots.argument(k).value[lane];
        }
        double[] out = slots.value[lane];
        double[][] kept = partials[lane];
        for (int i = 0; i < out.length; i++) {
          for (int k = 0; k < x.length; k++) {
            x[k] = inputs[k][inputs[k].length == 1 ? 0 : i];
          }
          out[i] = function.apply(i, x, d);
          for (int k = 0; k < active.length; k++) {
            kept[k][i] = d[active[k]];
          }
        }
      }
    }

    @Override
    public void backward() {
      for (int lane = 0; lane < slots.lanes(); lane++) {
        double[] adjoint = slots.adjoint()[lane];
        for (int k = 0; k < active.length; k++) {
          double[] into = slots.argument(active[k]).adjoint()[lane];
          double[] partial = partials[lane][k];
          boolean repeated = into.length == 1;
          for (int i = 0; i < adjoint.length; i++) {
            // The branch that where() did not take may hold NaN, and must not leak it.
            if (adjoint[i] != 0) {
              into[repeated ? 0 : i] += adjoint[i] * partial[i];
            }
          }
        }
      }
    }
  }
}
