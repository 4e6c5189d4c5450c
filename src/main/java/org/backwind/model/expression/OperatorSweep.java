package org.backwind.model.expression;

/** Applies an operator to whole vectors. Its partials are cheaper to compute again than to keep. */
final class OperatorSweep implements Step {
  private final Operator operator;
  private final Slots slots;
  private final double[][] x;
  private final double[][] repeats;
  private final double[] room;

  OperatorSweep(Operator operator, Slots slots) {
    this.operator = operator;
    this.slots = slots;
    room = new double[slots.value[0].length];
    x = new double[slots.arity()][];
    repeats = new double[x.length][room.length];
  }

  private void enter(int lane) {
    for (int k = 0; k < x.length; k++) {
      x[k] = slots.repeated(k, lane, repeats[k]);
    }
  }

  @Override
  public void forward() {
    for (int lane = 0; lane < slots.lanes(); lane++) {
      enter(lane);
      operator.values(x, slots.value[lane]);
    }
  }

  @Override
  public void backward() {
    for (int lane = 0; lane < slots.lanes(); lane++) {
      if (operator == Operator.ADD || operator == Operator.SUBTRACT) {
        slots.addAdjoint(0, lane, 1, slots.adjoint()[lane]);
        slots.addAdjoint(1, lane, operator == Operator.ADD ? 1 : -1, slots.adjoint()[lane]);
        continue;
      }
      enter(lane);
      for (int k = 0; k < x.length; k++) {
        if (slots.argument(k).differentiated()) {
          slots.passBack(k, lane, operator.partials(k, x, slots.value[lane], room));
        }
      }
    }
  }
}
