package org.backwind.model.density;

import java.util.BitSet;
import java.util.List;
import org.backwind.linalg.Vectors;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Slots;
import org.backwind.model.expression.Step;

/**
 * A vector of coordinates through their links, followed by one more value: Σ log|dx/du| over the
 * elements that are counted. It is one node because it is on the sampler's hottest path. With rough
 * curves the sum has its derivatives but is left at 0.
 */
final class Linked extends Expression {
  private final Curves curves;
  private final BitSet uncounted;

  Linked(Expression coordinates, Curves curves, BitSet uncounted) {
    super(coordinates.size() + 1, List.of(coordinates));
    this.curves = curves;
    this.uncounted = uncounted;
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new Linked(replacements.get(0), curves, uncounted);
  }

  @Override
  protected Step step(Slots slots) {
    int n = size() - 1;
    double[][] slopes = new double[slots.lanes()][n];
    double[][] bends = new double[slots.lanes()][n];
    double[] sizes = new double[n];
    boolean summed = !curves.rough();
    return new Step() {
      @Override
      public void forward() {
        for (int lane = 0; lane < slots.lanes(); lane++) {
          double[] u = slots.argument(0).value()[lane];
          double[] x = slots.value()[lane];
          double[] slope = slopes[lane];
          curves.at(u, x, slope, bends[lane]);
          for (int i = 0; summed && i < n; i++) {
            sizes[i] = Math.abs(slope[i]);
          }
          for (int i = uncounted.nextSetBit(0); i >= 0; i = uncounted.nextSetBit(i + 1)) {
            sizes[i] = 1;
            bends[lane][i] = 0;
          }
          x[n] = summed ? Vectors.sumOfLogs(sizes) : 0;
        }
      }

      @Override
      public void backward() {

        for (int lane = 0; lane < slots.lanes(); lane++) {
          double[] adjoint = slots.adjoint()[lane];
          double[] into = slots.argument(0).adjoint()[lane];
          double[] slope = slopes[lane];
          double[] bend = bends[lane];
          double bySum = adjoint[into.length];
          for (int i = 0; i < into.length; i++) {
            into[i] += adjoint[i] * slope[i] + bySum * bend[i];
          }
        }
      }
    };
  }
}
