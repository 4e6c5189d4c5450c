package org.backwind.model.expression;

import java.util.List;

/** Elements picked by position from the arguments, which are laid end to end. */
public final class Gather extends Expression {
  private final int[] positions;

  Gather(List<Expression> sources, int[] positions) {
    super(positions.length, sources);
    this.positions = positions;
  }

  public int[] positions() {
    return positions;
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new Gather(replacements, positions);
  }

  @Override
  protected Step step(Slots slots) {
    int[] source = new int[positions.length];
    int[] within = positions.clone();
    for (int i = 0; i < within.length; i++) {
      while (within[i] >= arguments().get(source[i]).size()) {
        within[i] -= arguments().get(source[i]++).size();
      }
    }
    return new Step() {
      @Override
      public void forward() {
        for (int lane = 0; lane < slots.lanes(); lane++) {
          double[] out = slots.value[lane];
          for (int i = 0; i < out.length; i++) {
            out[i] = slots.argument(source[i]).value[lane][within[i]];
          }
        }
      }

      @Override
      public void backward() {
        for (int lane = 0; lane < slots.lanes(); lane++) {
          double[] adjoint = slots.adjoint()[lane];
          for (int i = 0; i < adjoint.length; i++) {
            double[][] into = slots.argument(source[i]).adjoint;
            if (into != null) {
              into[lane][within[i]] += adjoint[i];
            }
          }
        }
      }
    };
  }
}
