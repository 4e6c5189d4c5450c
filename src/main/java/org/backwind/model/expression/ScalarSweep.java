package org.backwind.model.expression;

import java.util.stream.IntStream;

/** Applies a function to one element at a time, and keeps the partials that it gives. */
final class ScalarSweep implements Step {
  private final ScalarFunction function;
  private final Slots slots;
  private final double[] x;
  private final double[] d;
  private final double[][] inputs;

  /** The positions of the arguments that differ between elements. */
  private final int[] varying;

  /** The positions of the differentiated arguments, and their partials by lane and element. */
  private final int[] active;

  private final double[][][] partials;

  ScalarSweep(ScalarFunction function, Slots slots) {
    this.function = function;
    this.slots = slots;
    x = new double[slots.arity()];
    d = new double[x.length];
    inputs = new double[x.length][];
    varying =
        IntStream.range(0, x.length).filter(k -> slots.argument(k).value[0].length > 1).toArray();
    active = IntStream.range(0, x.length).filter(k -> slots.argument(k).differentiated()).toArray();
    partials = new double[slots.lanes()][active.length][slots.value[0].length];
  }

  @Override
  public void forward() {
    for (int lane = 0; lane < slots.lanes(); lane++) {
      for (int k = 0; k < x.length; k++) {
        inputs[k] = slots.argument(k).value[lane];
        x[k] = inputs[k][0];
      }
      double[] out = slots.value[lane];
      double[][] kept = partials[lane];
      for (int i = 0; i < out.length; i++) {
        for (int k : varying) {
          x[k] = inputs[k][i];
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
      for (int k = 0; k < active.length; k++) {
        slots.passBack(active[k], lane, partials[lane][k]);
      }
    }
  }
}
