package org.backwind.model.density;

import java.util.List;
import org.backwind.linalg.Vectors;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Slots;
import org.backwind.model.expression.Step;

/**
 * The move that {@link Following} makes, and then one more value: the log of its Jacobian. With v =
 * shift + stretch · t for each element t, it adds W (μ − μ₀) + (r − 1) (s(v) − s(v₀)) to v. It is
 * one node, as {@link Linked} is, because it is on the sampler's hottest path.
 */
final class Followed extends Expression {
  /**
   * Each array has an entry for each element.
   *
   * @param location μ₀
   * @param logScale log σ₀
   * @param share w
   * @param pivot v₀
   * @param capped whether s(v) = (v − √(v² + 4)) / 2, which levels off above 0, with W = w and r =
   *     (σ/σ₀)ʷ. Otherwise s(v) = v.
   */
  record Move(
      double[] location,
      double[] logScale,
      double[] share,
      double[] shift,
      double[] stretch,
      double[] pivot,
      boolean capped) {
    private double saturate(double v) {
      return capped ? (v - Math.sqrt(v * v + 4)) / 2 : v;
    }

    /** What {@link #ratio} takes the exponential of. */
    private double exponent(int i, double logSd) {
      return (capped ? share[i] : 1) * (logSd - logScale[i]);
    }

    private double ratio(int i, double power) {
      return capped ? power : power / Math.sqrt(share[i] + (1 - share[i]) * power * power);
    }

    /** W, which is also the derivative of log r by log σ. */
    private double shareAt(int i, double power) {
      return capped ? share[i] : share[i] / (share[i] + (1 - share[i]) * power * power);
    }

    /** The element that is moved to {@code t}. */
    double undo(int i, double t, double mean, double logSd) {
      double power = Math.exp(exponent(i, logSd));
      double ratio = ratio(i, power);
      double sum =
          shift[i]
              + stretch[i] * t
              - shareAt(i, power) * (mean - location[i])
              + (ratio - 1) * saturate(pivot[i]);
      // sum = v + (ratio − 1) s, and if s is capped v = s − 1/s.
      double s = capped ? (sum - Math.sqrt(sum * sum + 4 * ratio)) / (2 * ratio) : sum / ratio;
      return (sum - (ratio - 1) * s - shift[i]) / stretch[i];
    }
  }

  private final Move move;
  private final boolean rough;

  /**
   * @param rough whether only gradients are wanted
   * @param arguments the elements, and then μ and log σ, each of their size or single
   */
  Followed(Move move, boolean rough, List<Expression> arguments) {
    super(move.share.length + 1, arguments);
    this.move = move;
    this.rough = rough;
  }

  /** s′(v) if s is capped. */
  static double cappedSlope(double v) {
    return (1 - v / Math.sqrt(v * v + 4)) / 2;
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
    private final double[] pivots = new double[n];
    private final double[] perStretch = new double[n];
    private final double[] jacobian = new double[n];
    private final double[] byShift = new double[n];
    private final double[] byLogSd = new double[n];

    /** By lane and element: r, W and s(v). */
    private final double[][] ratios;

    private final double[][] shares;
    private final double[][] saturated;

    Sweep(Slots slots) {
      this.slots = slots;
      ratios = new double[slots.lanes()][n];
      shares = new double[slots.lanes()][n];
      saturated = new double[slots.lanes()][n];
      for (int i = 0; i < n; i++) {
        pivots[i] = move.saturate(move.pivot[i]);
        perStretch[i] = 1 / move.stretch[i];
      }
    }

    @Override
    public void forward() {
      for (int lane = 0; lane < slots.lanes(); lane++) {
        double[] before = slots.argument(0).value()[lane];
        double[] after = slots.value()[lane];
        double[] ratio = ratios[lane];
        double[] share = shares[lane];
        double[] s = saturated[lane];
        double[] logSd = slots.repeated(2, lane, byLogSd);
        for (int i = 0; i < n; i++) {
          ratio[i] = move.exponent(i, logSd[i]);
        }
        Vectors.exp(ratio, rough);
        double[] mean = slots.repeated(1, lane, byShift);
        for (int i = 0; i < n; i++) {
          share[i] = move.shareAt(i, ratio[i]);
          ratio[i] = move.ratio(i, ratio[i]);
          s[i] = move.saturate(move.shift[i] + move.stretch[i] * before[i]);
          double change =
              share[i] * (mean[i] - move.location[i]) + (ratio[i] - 1) * (s[i] - pivots[i]);
          after[i] = before[i] + change * perStretch[i];
        }
        for (int i = 0; !rough && i < n; i++) {
          double flat = flatness(s[i]);
          jacobian[i] = flat + ratio[i] * (1 - flat);
        }
        after[n] = rough ? 0 : Vectors.sumOfLogs(jacobian);
      }
    }

    /** 1 − s′. */
    private double flatness(double s) {
      return move.capped ? 1 / (1 + s * s) : 0;
    }

    @Override
    public void backward() {
      for (int lane = 0; lane < slots.lanes(); lane++) {
        double[] byAfter = slots.adjoint()[lane];
        double[] byBefore = slots.argument(0).adjoint()[lane];
        double[] ratio = ratios[lane];
        double[] share = shares[lane];
        double[] s = saturated[lane];
        double[] mean = slots.repeated(1, lane, jacobian);
        for (int i = 0; i < n; i++) {
          double flat = flatness(s[i]);
          double slope = 1 - flat;
          double bend = 2 * s[i] * slope * flat * flat;
          double growth = flat + ratio[i] * slope;
          double byGrowth = byAfter[n] / growth;
          double byChange = byAfter[i] * perStretch[i];
          byBefore[i] += byAfter[i] * growth + byGrowth * (ratio[i] - 1) * bend * move.stretch[i];
          byShift[i] = byChange * share[i];
          double fall = move.capped ? 0 : 2 * (1 - share[i]) * (mean[i] - move.location[i]);
          byLogSd[i] =
              (byChange * (s[i] - pivots[i]) + byGrowth * slope) * ratio[i] * share[i]
                  - byShift[i] * fall;
        }
        slots.addAdjoint(1, lane, byShift);
        slots.addAdjoint(2, lane, byLogSd);
      }
    }
  }
}
