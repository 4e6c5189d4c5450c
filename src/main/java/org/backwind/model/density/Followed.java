package org.backwind.model.density;

import java.util.Arrays;
import java.util.List;
import org.backwind.model.distribution.StandardNormal;
import org.backwind.linalg.Vectors;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Slots;
import org.backwind.model.expression.Step;
import org.jspecify.annotations.Nullable;

/**
 * A variable as {@link Following} moves it, and then one more value: the log of the move's
 * Jacobian, plus the prior's log density if y is normal. It is one node, as {@link Linked} is,
 * because it is on the sampler's hottest path.
 */
final class Followed extends Expression {
  /**
   * @param lower the bounds if y = log(x − lower), or null if y = x
   * @param location μ₀
   * @param logScale log σ₀
   * @param share w
   * @param normal whether the prior is just y ~ N(μ, σ)
   * @param rough whether only gradients are wanted
   */
  record Move(
      double @Nullable [] lower,
      double[] location,
      double[] logScale,
      double[] share,
      boolean normal,
 boolean rough) {}

  private final Move move;

  /**
   * @param arguments y₀, and then μ, log σ and 1/σ, each of its size or
   *     single
   */
  Followed(Move move, List<Expression> arguments) {
    super(move.share.length + 1, arguments);
    this.move = move;
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new Followed(move, replacements);
  }

  @Override
  protected Step step(Slots slots) {
    return new Sweep(slots);
  }

  private final class Sweep implements Step {
    private final Slots slots;
    private final int n = size() - 1;

    /** By lane and element: (σ/σ₀)ʷ, that times y₀ − μ₀, and y − μ. */
    private final double[][] ratios;

    private final double[][] offsets;
    private final double[][] deviations;

    /** Takes the adjoints of arguments that are not differentiated. */
    private final double[] unused = new double[n];

    /** y − μ₀, which is small whatever the units, and e to the μ₀. */
    private final double[] heights = new double[n];

    private final double[] units = Arrays.stream(move.location).map(Math::exp).toArray();

    /** An element's index, masked with these, is its index in μ and in σ. */
    private final int inMean = arguments().get(1).size() == 1 ? 0 : -1;

    private final int inSd = arguments().get(2).size() == 1 ? 0 : -1;

    Sweep(Slots slots) {
      this.slots = slots;
      ratios = new double[slots.lanes()][n];
      offsets = new double[slots.lanes()][n];
      deviations = new double[slots.lanes()][n];
    }

    @Override
    public void forward() {
      for (int lane = 0; lane < slots.lanes(); lane++) {
        slots.value()[lane][n] = forward(lane);
      }
    }

    private double forward(int lane) {
      double[] lower = move.lower;
      double[] before = slots.argument(0).value()[lane];
      double[] mean = slots.argument(1).value()[lane];
      double[] logSd = slots.argument(2).value()[lane];
      double[] perSd = slots.argument(3).value()[lane];
      double[] x = slots.value()[lane];
      double[] ratio = ratios[lane];
      double[] offset = offsets[lane];
      double[] deviation = deviations[lane];
      double sum = 0;
      for (int i = 0; i < n; i++) {
        ratio[i] = move.share[i] * (logSd[i & inSd] - move.logScale[i]);
        sum += ratio[i];
      }
      exponentiate(ratio);
      for (int i = 0; i < n; i++) {
        double shift = mean[i & inMean] - move.location[i];
        offset[i] = ratio[i] * (before[i] - move.location[i]);
        heights[i] = move.share[i] * shift + offset[i];
        deviation[i] = heights[i] - shift;
        x[i] = move.location[i] + heights[i];
        if (move.normal) {
          sum += StandardNormal.logDensity(deviation[i] * perSd[i & inSd]) - logSd[i & inSd];
        } else if (lower != null) {
          sum += x[i];
        }
      }
      if (lower != null) {
        exponentiate(heights);
        for (int i = 0; i < n; i++) {
          double height = units[i] * heights[i];
          x[i] = lower[i] + height;
          if (!(height > 0 && height < Double.POSITIVE_INFINITY)) {
            sum = Double.NEGATIVE_INFINITY;
          }
        }
      }
      return sum;
    }

    private void exponentiate(double[] values) {
      if (move.rough) {
        Vectors.roughExp(values);
      } else {
        Arrays.setAll(values, i -> Math.exp(values[i]));
      }
    }

    @Override
    public void backward() {
      for (int lane = 0; lane < slots.lanes(); lane++) {
        backward(lane);
      }
    }

    private void backward(int lane) {
      double[] lower = move.lower;
      double[] perSd = slots.argument(3).value()[lane];
      double[] x = slots.value()[lane];
      double[] byX = slots.adjoint()[lane];
      double[] byBefore = adjoint(0, lane);
      double[] byMean = adjoint(1, lane);
      double[] byLogSd = adjoint(2, lane);
      double[] byPerSd = adjoint(3, lane);
      double[] ratio = ratios[lane];
      double[] offset = offsets[lane];
      double[] deviation = deviations[lane];
      double bySum = byX[n];
      double byPrior = move.normal ? bySum : 0;
      for (int i = 0; i < n; i++) {
        double byZ = -byPrior * deviation[i] * perSd[i & inSd];
        double byDeviation = byZ * perSd[i & inSd];
        double byY =
            byDeviation + (lower == null ? byX[i] : byX[i] * (x[i] - lower[i]) + bySum - byPrior);
        byBefore[i] += byY * ratio[i];
        byMean[i & inMean] += byY * move.share[i] - byDeviation;
        byLogSd[i & inSd] += (byY * offset[i] + bySum) * move.share[i] - byPrior;
        byPerSd[i & inSd] += byZ * deviation[i];
      }
    }

    private double[] adjoint(int argument, int lane) {
      Slots own = slots.argument(argument);
      return own.differentiated() ? own.adjoint()[lane] : unused;
    }
  }
}
