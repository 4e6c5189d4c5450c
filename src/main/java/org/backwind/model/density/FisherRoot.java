package org.backwind.model.density;

import java.util.Arrays;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.apache.commons.numbers.gamma.Trigamma;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.simple.RandomSource;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.RowwiseQr;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.jspecify.annotations.Nullable;

/**
 * A square root of the likelihood's Fisher information about its inputs, F = JᵀWJ + 2 Σᵢ ∇log sᵢ
 * ∇log sᵢᵀ, where J is the Jacobian of the prediction, s the error sd and W = 1/s². Student t
 * errors scale the two parts and add one for ν (Lange, Little and Taylor 1989, appendix B).
 *
 * <p>An independent row's two parts are parallel in the columns that its model error scales with.
 * Rotating the pair clears those columns from the second part, and leaves F as it is.
 *
 * @param first the rows of the first part
 * @param second those of the second, or null if there are none
 * @param covered the inputs that the second part has columns for
 */
public record FisherRoot(Matrix first, @Nullable Matrix second, int[] covered) {
  private static final double STEP = 1e-4;

  public static FisherRoot at(Likelihood likelihood, double[] inputs) {
    return at(likelihood, likelihood.residuals(inputs));
  }

  static FisherRoot at(Likelihood likelihood, Residuals at) {
    boolean mostScale = 2 * likelihood.split < likelihood.sensitivity.columns();
    return at(likelihood, at, mostScale && !likelihood.correlated());
  }

  private static FisherRoot at(Likelihood likelihood, Residuals at, boolean rotated) {
    int columns = likelihood.sensitivity.columns();
    int[] covered =
        IntStream.range(0, likelihood.size())
            .filter(j -> j >= columns || (j < likelihood.split) == rotated)
            .toArray();
    Matrix first = whitened(likelihood, at);
    Matrix second =
        covered.length == 0 ? null : Matrix.zeros(likelihood.rows() + 2, covered.length);
    double[] own = new double[likelihood.size()];
    if (likelihood.split < likelihood.size()) {
      spread(
          likelihood,
          at,
          (row, i) -> {
            if (rotated && i < first.rows()) {
              first.getRow(i, own);
              rotate(own, row, likelihood.split, columns);
              first.putRow(i, own);
            }
            if (second != null) {
              second.putRow(i, Vectors.pick(row, covered));
            }
          });
    }
    return new FisherRoot(first, second, covered);
  }

  /** W^½·J, over all the inputs. */
  public static Matrix whitened(Likelihood likelihood, double[] inputs) {
    return whitened(likelihood, likelihood.residuals(inputs));
  }

  private static Matrix whitened(Likelihood likelihood, Residuals at) {
    Matrix rows = Matrix.zeros(likelihood.rows(), likelihood.size());
    rows.columns(0, likelihood.sensitivity.columns()).assign(likelihood.sensitivity);
    at.noise.whiten(at.modelVariance, at.shared, rows);
    double nu = at.shared.degreesOfFreedom;
    if (Double.isFinite(nu)) {
      rows.scale(Math.sqrt((nu + 1) / (nu + 3)));
    }
    return rows;
  }

  /** The Givens rotation that clears the range of b in which it is parallel to a. */
  private static void rotate(double[] a, double[] b, int from, int to) {
    double angle = Math.atan2(Vectors.dot(a, b, from, to), Vectors.dot(a, a, from, to));
    double cos = Math.cos(angle);
    double sin = Math.sin(angle);
    for (int j = 0; j < a.length; j++) {
      double before = a[j];
      a[j] = cos * before + sin * b[j];
      b[j] = cos * b[j] - sin * before;
    }
  }

  /** Lends out each row of the second part: one for each observation, and then those of τ and ν. */
  private static void spread(Likelihood likelihood, Residuals at, ObjIntConsumer<double[]> rows) {
    int m = likelihood.rows();
    int split = likelihood.split;
    int columns = likelihood.sensitivity.columns();
    double nu = at.shared.degreesOfFreedom;
    double root = Math.sqrt(2 / (1 + 3 / nu));
    double[] sd = at.sd();
    double[] raised =
        at.noise.innovationSd(
            Arrays.stream(at.modelVariance).map(v -> v * (1 + STEP)).toArray(), at.shared);
    double[] byTimescale = new double[m];
    double[] row = new double[likelihood.size()];
    if (likelihood.timescale.inferred()) {
      likelihood.timescale.addTo(row, 0, timescale(at, sd, byTimescale));
      rows.accept(row, m);
    }
    double cross = -2 / ((nu + 1) * (nu + 3)) / root;
    if (likelihood.degreesOfFreedom.inferred()) {
      double own =
          (Trigamma.value(nu / 2) - Trigamma.value((nu + 1) / 2)) / 4
              - (nu + 5) / (2 * nu * (nu + 1) * (nu + 3));
      Arrays.fill(row, 0);
      likelihood.degreesOfFreedom.addTo(row, 0, Math.sqrt(m * Math.max(0, own - cross * cross)));
      rows.accept(row, m + 1);
    }
    for (int i = 0; i < m; i++) {
      // ∂log s/∂(σ·P), through the share of this row's innovation that is model error.
      double byProduct =
          at.rise[i] == 0
              ? 0
              : root * (raised[i] / sd[i] - 1) / STEP * at.rise[i] / at.modelVariance[i];
      Arrays.fill(row, columns, row.length, 0);
      if (split < columns) {
        likelihood.sensitivity.getRow(i, row);
        Vectors.scale(byProduct * at.sigma[i] * at.scaleSign(), row);
      }
      Arrays.fill(row, 0, split, 0);
      likelihood.addToSigma(row, i, byProduct * at.scale[i]);
      likelihood.weight.addTo(row, 0, -0.5 * root / at.shared.weight);
      likelihood.degreesOfFreedom.addTo(row, 0, cross);
      likelihood.timescale.addTo(row, 0, root * byTimescale[i]);
      rows.accept(row, i);
    }
  }

  /** Sets ∂log s/∂τ, and returns the root of the information in the means of the innovations. */
  private static double timescale(Residuals at, double[] sd, double[] byTimescale) {
    int m = sd.length;
    Matrix before = Matrix.of(m, 1, at.residual);
    Matrix after = before.copy();
    double step = STEP * at.shared.timescale;
    at.noise.whiten(at.modelVariance, at.shared, before);
    at.shared.timescale += step;
    at.noise.whiten(at.modelVariance, at.shared, after);
    double[] moved = at.sd();
    at.shared.timescale -= step;
    double information = 0;
    for (int i = 0; i < m; i++) {
      byTimescale[i] = (moved[i] / sd[i] - 1) / step;
      double shift = (after.get(i, 0) * moved[i] / sd[i] - before.get(i, 0)) / step;
      information += shift * shift;
    }
    return Math.sqrt(information);
  }

  /** F itself. */
  public Matrix information() {
    Matrix information = Matrix.zeros(first.columns(), first.columns());
    Tiled.syrk(1, first.t(), 0, information);
    if (second != null) {
      Matrix own = Matrix.zeros(covered.length, covered.length);
      Tiled.syrk(1, second.t(), 0, own);
      own.clearUpper();
      for (int k = 0; k < covered.length; k++) {
        addRow(1, own, k, information, covered[k]);
      }
    }
    information.mirrorLower();
    return information;
  }

  /** Adds a multiple of a row over the covered inputs to one over all the inputs. */
  private void addRow(double factor, Matrix from, int row, Matrix to, int target) {
    double[] values = from.getRow(row);
    double[] sum = to.getRow(target);
    for (int k = 0; k < covered.length; k++) {
      sum[covered[k]] += factor * values[k];
    }
    to.putRow(target, sum);
  }

  /**
   * Both parts as one matrix, the second in no more rows than it has columns. Past a limit, rows
   * are added up with pseudo-random signs, which keeps F on average (Clarkson and Woodruff 2013).
   */
  public Matrix stacked(int mostRows) {
    Matrix rest = second;
    if (second != null && second.columns() < second.rows()) {
      Matrix triangle = Matrix.zeros(covered.length, covered.length);
      RowwiseQr.absorb(triangle, second);
      rest = triangle.t();
    }
    int count = first.rows() + (rest == null ? 0 : rest.rows());
    Matrix stacked = Matrix.zeros(Math.min(count, mostRows), first.columns());
    UniformRandomProvider signs = RandomSource.XO_SHI_RO_256_PP.create(1L);
    for (int i = 0; i < count; i++) {
      double sign = signs.nextBoolean() ? 1 : -1;
      if (i < first.rows()) {
        Blas.axpy(sign, first, i, stacked, i % mostRows);
      } else if (rest != null) {
        addRow(sign, rest, i - first.rows(), stacked, i % mostRows);
      }
    }
    return stacked;
  }

  /**
   * The precision that the data alone give each input: diag(JᵀWJ), or for a parameter of the errors
   * the diagonal of F.
   */
  public static double[] precisions(Likelihood likelihood, double[] inputs) {
    FisherRoot root = at(likelihood, likelihood.residuals(inputs), false);
    double[] precisions = root.first.t().rowSquares();
    if (root.second != null) {
      int columns = likelihood.sensitivity.columns();
      double[] own = root.second.t().rowSquares();
      System.arraycopy(
          own, columns - likelihood.split, precisions, columns, precisions.length - columns);
    }
    return precisions;
  }
}
