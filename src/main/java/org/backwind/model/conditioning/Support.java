package org.backwind.model.conditioning;

import java.util.stream.IntStream;
import org.backwind.model.Layout;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;

/** The interval that each element is known to lie in, whatever the other variables are. */
public final class Support {
  private final double[] lower;
  private final double[] upper;

  public Support(Layout layout) {
    lower = new double[layout.size()];
    upper = new double[layout.size()];
    for (int e = 0; e < lower.length; e++) {
      Prior prior = layout.owner(e).prior();
      int i = layout.position(e);
      lower[e] = prior.family().supportLower();
      upper[e] = prior.family().supportUpper();
      for (Expression bound : prior.lowerBounds()) {
        lower[e] = bound instanceof Constant known ? Math.max(lower[e], known.at(i)) : lower[e];
      }
      for (Expression bound : prior.upperBounds()) {
        upper[e] = bound instanceof Constant known ? Math.min(upper[e], known.at(i)) : upper[e];
      }
    }
  }

  public double lower(int element) {
    return lower[element];
  }

  public double upper(int element) {
    return upper[element];
  }

  /** Narrows an element's interval, and tells whether anything is left of it. */
  boolean narrow(int element, double from, double to) {
    lower[element] = Math.max(lower[element], from);
    upper[element] = Math.min(upper[element], to);
    return lower[element] < upper[element];
  }

  /** The least and the greatest value of a weighted sum of elements. */
  double[] range(int[] elements, double[] weights) {
    double[] range = new double[2];
    for (int k = 0; k < elements.length; k++) {
      if (weights[k] != 0) {
        range[0] += weights[k] * (weights[k] > 0 ? lower : upper)[elements[k]];
        range[1] += weights[k] * (weights[k] > 0 ? upper : lower)[elements[k]];
      }
    }
    return range;
  }

  /** Whether a solution's pivots can reach the given values of its target. */
  boolean admits(Solution solution, double[] target) {
    double[][] weights = solution.weights();
    int[] pivots = solution.pivots();
    for (int row = 0; row < target.length; row++) {
      boolean inside;
      if (weights == null) {
        inside = lower[pivots[row]] <= target[row] && target[row] <= upper[pivots[row]];
      } else {
        double[] range = range(pivots, weights[row]);
        inside = range[0] < target[row] && target[row] < range[1];
      }
      if (!inside || Double.isInfinite(target[row])) {
        return false;
      }
    }
    return true;
  }

  /**
   * Whether any element of a variable has a bound that its family lacks.
   *
   * @param first the number of its first element
   */
  public boolean cuts(Variable variable, int first) {
    double least = variable.prior().family().supportLower();
    return IntStream.range(first, first + variable.size())
        .anyMatch(i -> lower(i) > least || Double.isFinite(upper(i)));
  }
}
