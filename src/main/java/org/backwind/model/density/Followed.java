package org.backwind.model.density;

import java.util.List;
import org.backwind.linalg.Vectors;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Slots;
import org.backwind.model.expression.Step;

/**
 * Elements after a {@link Move}, and then one more value: the log of its Jacobian. It is one node,
 * as {@link Linked} is, because it is on the sampler's hottest path, and its loops are short so
 * that the JIT vectorises them.
 */
final class Followed extends Expression {
  private final Move move;
  private final boolean rough;

  /**
   * @param rough whether only gradients are wanted
   * @param arguments the elements, and then μ and σ, each of their size or single
   */
  Followed(Move move, boolean rough, List<Expression> arguments) {
    super(move.share().length + 1, arguments);
    this.move = move;
    this.rough = rough;
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new Followed(move, rough, replacements);
  }

  @Override
  protected Step step(Slots slots) {
    return new Sweep(slots);
  }

  private final class Sweep implements Step {
    private final Slots slots;
    private final int n = size() - 1;
    private final double[] room = new double[n];
    private final double[] terms = new double[n];

    /** By lane and element: r, W, δ and W's factor. */
    private final double[][] ratios;

    private final double[][] shares;
    private final double[][] deltas;
    private final double[][] shifts;

    Sweep(Slots slots) {
      this.slots = slots;
      ratios = new double[slots.lanes()][n];
      shares = new double[slots.lanes()][n];
      deltas = new double[slots.lanes()][n];
      shifts = new double[slots.lanes()][n];
    }

    @Override
    public void forward() {
      for (int lane = 0; lane < slots.lanes(); lane++) {
        widen(slots.repeated(2, lane, room), ratios[lane], shares[lane]);
        shift(slots.repeated(1, lane, room), deltas[lane], shifts[lane]);
        double[] before = slots.argument(0).value()[lane];
        double[] after = slots.value()[lane];
        double[] pivot = move.pivot();
        double[] ratio = ratios[lane];
        double[] share = shares[lane];
        double[] shift = shifts[lane];
        for (int i = 0; i < ratio.length; i++) {
          after[i] = pivot[i] + ratio[i] * (before[i] - pivot[i]) + share[i] * shift[i];
        }
        after[n] = rough ? 0 : Vectors.sumOfLogs(ratio);
      }
    }

    private void widen(double[] sd, double[] ratio, double[] share) {
      for (int i = 0; i < ratio.length; i++) {
        ratio[i] = sd[i] / move.scale()[i];
      }
      for (int i = 0; i < ratio.length; i++) {
        share[i] = move.narrowing(i, ratio[i]);
      }
      for (int i = 0; i < ratio.length; i++) {
        ratio[i] *= share[i];
        share[i] *= share[i] * move.share()[i];
      }
    }

    private void shift(double[] mean, double[] delta, double[] shift) {
      for (int i = 0; i < delta.length; i++) {
        delta[i] = mean[i] - move.location()[i];
      }
      for (int i = 0; i < delta.length; i++) {
        shift[i] = move.shift(i, delta[i]);
      }
    }

    /** By log σ, the derivative of log r is W, and that of log W is 2 (W − 1). */
    @Override
    public void backward() {
      for (int lane = 0; lane < slots.lanes(); lane++) {
        double[] byAfter = slots.adjoint()[lane];
        double[] byBefore = slots.argument(0).adjoint()[lane];
        double[] before = slots.argument(0).value()[lane];
        double[] ratio = ratios[lane];
        double[] share = shares[lane];
        double[] delta = deltas[lane];
        double[] shift = shifts[lane];
        for (int i = 0; i < ratio.length; i++) {
          byBefore[i] += byAfter[i] * ratio[i];
        }
        for (int i = 0; i < ratio.length; i++) {
          terms[i] = byAfter[i] * share[i] * (move.slope()[i] + move.bend()[i] * delta[i]);
        }
        slots.addAdjoint(1, lane, 1, terms);
        for (int i = 0; i < ratio.length; i++) {
          terms[i] = ratio[i] * (before[i] - move.pivot()[i]) + 2 * (share[i] - 1) * shift[i];
        }
        double[] sd = slots.repeated(2, lane, room);
        double byJacobian = byAfter[n];
        for (int i = 0; i < ratio.length; i++) {
          terms[i] = (byAfter[i] * terms[i] + byJacobian) * share[i] / sd[i];
        }
        slots.addAdjoint(2, lane, 1, terms);
      }
    }
  }
}
