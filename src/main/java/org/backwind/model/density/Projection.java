package org.backwind.model.density;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.linalg.Vectors;
import org.backwind.model.conditioning.RowSpace;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Slots;
import org.backwind.model.expression.Step;
import org.jspecify.annotations.Nullable;

/**
 * Meets k linear conditions A x = c on many elements by moving all their coordinates along k fixed
 * directions: x = link(u + D λ), with λ found by Newton's method. For positive elements this
 * rescales them, so no bound gets in the sampler's way.
 *
 * <p>D = diag(d) Aᵀ with d of the links' sign, so J = ∂(A x)/∂λ = A diag(link′ d) Aᵀ is positive
 * definite and the root is unique. The part of u along D no longer matters, and is given a standard
 * normal density. The node's values are x and then Σ log|link′| − log det J − ½ |u along D|².
 */
final class Projection extends Expression {
  private static final int MOST_STEPS = 200;

  /** The mismatch, relative to the size of the terms, that ends the search and that fails it. */
  private static final double ROUNDING = 2e-15;

  private static final double FAILED = 1e-12;

  /** The mismatch that ends the search where only a rough gradient is wanted. */
  private static final double ROUGH = 1e-5;

  private final Link[] links;
  private final Curves curves;
  private final double tolerance;
  private final double[][] weights;
  private final double[] mobility;
  private final double[] centre;
  private final List<double[]> directions;

  private Projection(
      List<Expression> arguments,
      Link[] links,
      Curves curves,
      double[][] weights,
      double[] mobility,
      double[] centre) {
    super(links.length + 1, arguments);
    this.centre = centre;
    this.links = links;
    this.curves = curves;
    tolerance = curves.rough() ? ROUGH : ROUNDING;
    this.weights = weights;
    this.mobility = mobility;
    RowSpace space = new RowSpace();
    for (double[] row : weights) {
      space.add(IntStream.range(0, row.length).mapToDouble(i -> row[i] * mobility[i]).toArray());
    }
    directions = space.basis();
  }

  /**
   * @param dataSd for each element; those that the data pin down are moved the least
   * @param typical a value of each, or NaN; the search for λ is short if the coordinates stay near
   *     them
   * @param sd the posterior sd of each coordinate, if only gradients are wanted
   */
  static Projection of(
      Expression coordinates,
      Expression target,
      Link[] links,
      double[][] weights,
      double[] dataSd,
      double[] typical,
      double @Nullable [] sd) {
    double[] centre =
        IntStream.range(0, links.length)
            .mapToDouble(i -> links[i].inverse(typical[i]))
            .map(u -> Double.isFinite(u) ? u : 0)
            .toArray();
    double[] slope = new double[2];
    double[] mobility = new double[links.length];
    double[] largest =
        Arrays.stream(weights)
            .mapToDouble(row -> Arrays.stream(row).map(Math::abs).max().orElseThrow())
            .toArray();
    double[][] scaled = new double[weights.length][links.length];
    for (int i = 0; i < links.length; i++) {
      double weight = 0;
      for (int r = 0; r < weights.length; r++) {
        scaled[r][i] = weights[r][i] / largest[r];
        weight = Math.hypot(weight, scaled[r][i]);
      }
      links[i].value(centre[i], slope);
      double freedom = 1 / Math.hypot(1, slope[0] / dataSd[i]);
      // Halfway, in logs, between moving all alike and in proportion to their share of the
      // variance.
      mobility[i] =
          Math.copySign(freedom * Math.sqrt(Math.abs(slope[0]) * freedom / weight), slope[0]);
    }
    Expression scaledTarget = Expressions.divide(target, Expressions.constant(largest));
    Curves curves =
        sd == null ? Curves.exact(links) : Splines.about(links, Focus.NO_PRIOR, centre, sd);
    return new Projection(
        List.of(coordinates, scaledTarget), links, curves, scaled, mobility, centre);
  }

  @Override
  public Expression with(List<Expression> replacements) {
    return new Projection(replacements, links, curves, weights, mobility, centre);
  }

  @Override
  protected Step step(Slots slots) {
    Root[] roots = Stream.generate(Root::new).limit(slots.lanes()).toArray(Root[]::new);
    Slots coordinates = slots.argument(0);
    Slots target = slots.argument(1);
    return new Step() {
      @Override
      public void forward() {
        for (int lane = 0; lane < roots.length; lane++) {
          roots[lane].find(coordinates.value()[lane], target.value()[lane], slots.value()[lane]);
        }
      }

      @Override
      public void backward() {
        for (int lane = 0; lane < roots.length; lane++) {
          double[] y =
              roots[lane].pullBack(
                  slots.adjoint()[lane], coordinates.value()[lane], coordinates.adjoint()[lane]);
          if (target.differentiated()) {
            Vectors.addScaled(1, y, target.adjoint()[lane]);
          }
        }
      }
    };
  }

  private double along(double[] direction, double[] u) {
    return Vectors.dot(direction, u) - Vectors.dot(direction, centre);
  }

  /** The solution in one lane. */
  private final class Root {
    private final int k = weights.length;
    private final int n = links.length;
    private final double[] moved = new double[n];
    private final double[] slopes = new double[n];
    private final double[] bends = new double[n];
    private final double[] work = new double[n];
    private final double[] mismatch = new double[k];
    private final double[] multipliers = new double[k];
    private final double[][] inverse = new double[k][k];
    private double relativeMismatch;

    /** The size of each sum's terms where the search starts, or 0 until it is known. */
    private final double[] units = new double[k];

    void find(double[] u, double[] target, double[] out) {
      System.arraycopy(u, 0, moved, 0, n);
      Arrays.fill(units, 0);
      double norm = evaluate(target, out);
      for (int step = 0; step < MOST_STEPS && relativeMismatch > tolerance; step++) {
        invertJacobian();
        solve(mismatch);
        for (int i = 0; i < n; i++) {
          work[i] = -mobility[i] * column(i, multipliers);
        }
        // Newton's step can overshoot by many powers of ten on the logarithmic part of a link.
        double length = 1;
        double before = norm;
        for (int i = 0; i < n; i++) {
          double v = links[i].shift() + links[i].stretch() * moved[i];
          if (links[i].shape() != Link.Shape.LINE) {
            length =
                Math.min(length, (3 + Math.max(v, 0)) / Math.abs(links[i].stretch() * work[i]));
          }
        }
        Vectors.addScaled(length, work, moved);
        norm = evaluate(target, out);
        for (int halving = 0;
            !(norm < before) && relativeMismatch > FAILED && halving < 30;
            halving++) {
          length /= 2;
          Vectors.addScaled(-length, work, moved);
          norm = evaluate(target, out);
        }
        if (!(norm < before)) {
          break;
        }
      }
      double log = -invertJacobian();
      Arrays.setAll(work, i -> Math.abs(slopes[i]));
      log += Vectors.sumOfLogs(work);
      for (double[] direction : directions) {
        double along = along(direction, u);
        log -= 0.5 * along * along;
      }
      out[n] = log;
      if (!(relativeMismatch <= Math.max(FAILED, tolerance))) {
        // Without a root there is no gradient either, and the search's last would be enormous.
        out[n] = Double.NaN;
        Arrays.fill(slopes, Double.NaN);
      }
    }

    /**
     * Sets x, the slopes and A x − c, and returns the last one's squared length. Each sum counts in
     * its own units, lest the rounding error of a large one hide the progress of a small one.
     */
    private double evaluate(double[] target, double[] x) {
      curves.at(moved, x, slopes, bends);
      relativeMismatch = 0;
      double norm = 0;
      for (int r = 0; r < k; r++) {
        double sum = -target[r];
        double size = Math.abs(sum);
        for (int i = 0; i < n; i++) {
          sum += weights[r][i] * x[i];
          size += Math.abs(weights[r][i]) * (Math.abs(x[i]) + Math.abs(x[i] - links[i].origin()));
        }
        mismatch[r] = sum;
        relativeMismatch = Math.max(relativeMismatch, sum == 0 ? 0 : Math.abs(sum) / size);
        units[r] = units[r] == 0 ? size : units[r];
        norm += sum == 0 ? 0 : (sum / units[r]) * (sum / units[r]);
      }
      return norm;
    }

    /** Sets J⁻¹ by the sweep operator (Goodnight 1979) and returns log det J. */
    private double invertJacobian() {
      for (int r = 0; r < k; r++) {
        for (int s = 0; s <= r; s++) {
          double sum = 0;
          for (int i = 0; i < n; i++) {
            sum += weights[r][i] * weights[s][i] * slopes[i] * mobility[i];
          }
          inverse[r][s] = sum;
          inverse[s][r] = sum;
        }
      }
      double logDeterminant = 0;
      for (int p = 0; p < k; p++) {
        double pivot = inverse[p][p];
        logDeterminant += Math.log(pivot);
        inverse[p][p] = 1;
        Vectors.scale(1 / pivot, inverse[p]);
        for (int r = 0; r < k; r++) {
          if (r != p) {
            double factor = inverse[r][p];
            inverse[r][p] = 0;
            Vectors.addScaled(-factor, inverse[p], inverse[r]);
          }
        }
      }
      return logDeterminant;
    }

    private void solve(double[] right) {
      for (int r = 0; r < k; r++) {
        multipliers[r] = Vectors.dot(inverse[r], right);
      }
    }

    /** Column i of A times a vector. */
    private double column(int i, double[] vector) {
      double sum = 0;
      for (int r = 0; r < k; r++) {
        sum += weights[r][i] * vector[r];
      }
      return sum;
    }

    /** By the implicit function theorem: adds to u's adjoint, and returns the target's. */
    double[] pullBack(double[] adjoint, double[] u, double[] into) {
      Arrays.fill(mismatch, 0);
      for (int i = 0; i < n; i++) {
        double leverage = 0;
        for (int r = 0; r < k; r++) {
          leverage += weights[r][i] == 0 ? 0 : weights[r][i] * column(i, inverse[r]);
        }
        leverage *= slopes[i] * mobility[i];
        work[i] = adjoint[i] * slopes[i] + adjoint[n] * bends[i] * (1 - leverage);
        for (int r = 0; r < k; r++) {
          mismatch[r] += weights[r][i] * mobility[i] * work[i];
        }
      }
      solve(mismatch);
      for (int i = 0; i < n; i++) {
        into[i] += work[i] - slopes[i] * column(i, multipliers);
      }
      for (double[] direction : directions) {
        Vectors.addScaled(-adjoint[n] * along(direction, u), direction, into);
      }
      return multipliers;
    }
  }
}
