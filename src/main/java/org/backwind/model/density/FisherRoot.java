package org.backwind.model.density;

import java.util.Arrays;
import org.apache.commons.numbers.gamma.Trigamma;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.rng.simple.RandomSource;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.jspecify.annotations.Nullable;

/**
 * A square root of the likelihood's Fisher information about its inputs, F = JᵀWJ + 2 Σᵢ ∇log sᵢ
 * ∇log sᵢᵀ, where J is the Jacobian of the prediction, s the error sd and W = 1/s². Student t
 * errors scale the two parts and add one for ν (Lange, Little and Taylor 1989, appendix B).
 *
 * @param mean the rows of the first part, over the leading inputs
 * @param spread the rows of the second, over the trailing inputs; null if the errors are known
 */
public record FisherRoot(int inputs, Matrix mean, @Nullable Matrix spread) {
  private static final double STEP = 1e-4;

  public static FisherRoot at(Likelihood likelihood, double[] inputs) {
    return at(likelihood, likelihood.residuals(inputs));
  }

  static FisherRoot at(Likelihood likelihood, Residuals at) {
    int m = likelihood.rows();
    Matrix mean = likelihood.sensitivity.copy();
    at.noise.whiten(at.modelVariance, at.shared, mean);
    double nu = at.shared.degreesOfFreedom;
    if (Double.isFinite(nu)) {
      double[] factor = new double[m];
      Arrays.fill(factor, Math.sqrt((nu + 1) / (nu + 3)));
      mean.scaleRows(factor);
    }
    return new FisherRoot(
        likelihood.size(),
        mean,
        likelihood.split == likelihood.size() ? null : spread(likelihood, at));
  }

  private static Matrix spread(Likelihood likelihood, Residuals at) {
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
    Matrix rows = Matrix.zeros(m + 2, likelihood.size() - split);
    if (likelihood.timescale.inferred()) {
      rows.set(m, likelihood.timescale.offset() - split, timescale(at, sd, byTimescale));
    }
    double cross = -2 / ((nu + 1) * (nu + 3)) / root;
    if (likelihood.degreesOfFreedom.inferred()) {
      double own =
          (Trigamma.value(nu / 2) - Trigamma.value((nu + 1) / 2)) / 4
              - (nu + 5) / (2 * nu * (nu + 1) * (nu + 3));
      rows.set(
          m + 1,
          likelihood.degreesOfFreedom.offset() - split,
          Math.sqrt(m * Math.max(0, own - cross * cross)));
    }
    double[] row = new double[likelihood.size()];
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
      likelihood.addToSigma(row, i, byProduct * at.scale[i]);
      likelihood.weight.addTo(row, 0, -0.5 * root / at.shared.weight);
      likelihood.degreesOfFreedom.addTo(row, 0, cross);
      likelihood.timescale.addTo(row, 0, root * byTimescale[i]);
      rows.putRow(i, row, split);
    }
    return rows;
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

  /** The first input that the second part covers. */
  private int spreadOffset() {
    return spread == null ? inputs : inputs - spread.columns();
  }

  /** F itself. */
  public Matrix information() {
    Matrix information = Matrix.zeros(inputs, inputs);
    int from = spreadOffset();
    Matrix second = Matrix.zeros(Math.max(1, inputs - from), Math.max(1, inputs - from));
    Parallel.forEach(
        2,
        part -> {
          if (part == 0) {
            Tiled.syrk(1, mean.t(), 0, information.block(0, mean.columns(), 0, mean.columns()));
          } else if (spread != null) {
            Tiled.syrk(1, spread.t(), 0, second);
          }
        });
    if (spread != null) {
      Blas.axpy(1, second, information.block(from, inputs, from, inputs));
    }
    information.mirrorLower();
    return information;
  }

  /**
   * Both parts as one matrix over all the inputs. Past a limit, rows are added up with
   * pseudo-random signs, which keeps F on average (Clarkson and Woodruff 2013).
   */
  public Matrix stacked(int mostRows) {
    int count = mean.rows() + (spread == null ? 0 : spread.rows());
    Matrix stacked = Matrix.zeros(Math.min(count, mostRows), inputs);
    Matrix leading = stacked.columns(0, mean.columns());
    Matrix trailing = spread == null ? stacked : stacked.columns(spreadOffset(), inputs);
    UniformRandomProvider signs = RandomSource.XO_SHI_RO_256_PP.create(1L);
    for (int i = 0; i < count; i++) {
      double sign = signs.nextBoolean() ? 1 : -1;
      if (i < mean.rows()) {
        Blas.axpy(sign, mean, i, leading, i % mostRows);
      } else if (spread != null) {
        Blas.axpy(sign, spread, i - mean.rows(), trailing, i % mostRows);
      }
    }
    return stacked;
  }

  /**
   * The precision that the data alone give each input: diag(JᵀWJ), or for a parameter of the errors
   * the diagonal of F.
   */
  public double[] precisions() {
    double[] precisions = Arrays.copyOf(mean.t().rowSquares(), inputs);
    if (spread != null) {
      double[] own =
          spread.columns(mean.columns() - spreadOffset(), spread.columns()).t().rowSquares();
      System.arraycopy(own, 0, precisions, mean.columns(), own.length);
    }
    return precisions;
  }
}
