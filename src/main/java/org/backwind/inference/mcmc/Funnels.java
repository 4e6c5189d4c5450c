package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.SymmetricEigen;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.density.ErrorScale;
import org.backwind.model.density.FisherRoot;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.jspecify.annotations.Nullable;

/** Fits a {@link Funnel} to the draws of a window, if the errors' scales need one. */
final class Funnels {
  /** The mobility from which a scale would not repay a funnel, which makes each step dearer. */
  private static final double MOBILE = 0.35;

  /** The least factor by which a funnel must widen the scales' conditional variance. */
  private static final double LEAST_GAIN = 1.4;

  /** A direction that the data resolve less than this hardly follows their errors. */
  private static final double LEAST_RESOLUTION = 0.3;

  /** With more rows than this for each coordinate, few of the residuals can be fitted. */
  private static final int ROWS_PER_COORDINATE = 2;

  /** Beyond this the eigenvalues would take too long. */
  private static final int MOST_ROWS = 2500;

  private Funnels() {}

  /**
   * If it gives a funnel, it widens the scales' sds in the metric to suit.
   *
   * @param points those of the trace that the metric was made from
   * @param used whether the trace was made with a funnel, and so cannot show the need for one
   */
  static @Nullable Funnel fit(
      JointDensity density, Metric metric, Trace trace, List<double[]> points, boolean used) {
    Likelihood likelihood = density.likelihood();
    if (likelihood == null
        || !likelihood.infersScale()
        || likelihood.rows() > Math.min(ROWS_PER_COORDINATE * density.dimension(), MOST_ROWS)) {
      return null;
    }
    Probe probe = new Probe(density);
    double[] inputs = probe.meanInputs(points);
    List<ErrorScale> scales = ErrorScale.of(density, likelihood, inputs);
    double[] mobility = trace.mobility();
    if (scales.stream().noneMatch(scale -> used || mobility[scale.coordinate()] < MOBILE)) {
      return null;
    }
    double[] centre = Vectors.mean(trace.positions());
    Funnel funnel;
    try (Matrix jacobian = Matrix.zeros(likelihood.rows(), density.dimension())) {
      Workspace.run(
          () -> probe.pullBack(centre, FisherRoot.whitened(likelihood, inputs), jacobian));
      funnel = along(jacobian, scales, centre, metric);
    }
    if (funnel == null || tune(funnel, trace, metric)) {
      return funnel;
    }
    funnel.close();
    return null;
  }

  /**
   * Block Gram–Schmidt on the rows of the Jacobian, in the space that the metric whitens. There,
   * the eigenvalues of a block's Gram matrix are the resolutions.
   *
   * @param jacobian of the whitened prediction, by the coordinates; it is overwritten
   */
  static @Nullable Funnel along(
      Matrix jacobian, List<ErrorScale> scales, double[] centre, Metric metric) {
    clearScales(jacobian, scales);
    Matrix directions = Matrix.zeros(jacobian.rows(), centre.length);
    Matrix duals = Matrix.zeros(jacobian.rows(), centre.length);
    List<Funnel.Block> blocks = new ArrayList<>();
    int rank = 0;
    for (ErrorScale scale : scales) {
      int found = rank;
      double[] resolutions =
          Workspace.scoped(
              () -> extend(directions, duals, found, jacobian.pickRows(scale.rows()), metric));
      blocks.add(new Funnel.Block(scale, resolutions));
      rank += resolutions.length;
    }
    if (rank == 0) {
      directions.close();
      duals.close();
      return null;
    }
    metric.colour(directions.rows(0, rank));
    clearScales(directions, scales);
    return new Funnel(blocks, centre, directions.rows(0, rank), duals.rows(0, rank));
  }

  /** A funnel's Jacobian is triangular only if it neither reads nor moves the scales. */
  private static void clearScales(Matrix rows, List<ErrorScale> scales) {
    scales.forEach(scale -> rows.columns(scale.coordinate(), scale.coordinate() + 1).clear());
  }

  /** Adds what some rows resolve to the first rows of an orthonormal basis and of its duals. */
  private static double[] extend(
      Matrix basis, Matrix duals, int found, Matrix rows, Metric metric) {
    Matrix whitened = rows.copy();
    metric.pull(whitened);
    if (found > 0) {
      Matrix overlap = Tiled.product(whitened, basis.rows(0, found).t());
      Tiled.gemm(-1, overlap, basis.rows(0, found), 1, whitened);
      Tiled.gemm(-1, overlap, duals.rows(0, found), 1, rows);
    }
    SymmetricEigen eigen =
        SymmetricEigen.of(Tiled.symmetricProduct(whitened, whitened)).above(LEAST_RESOLUTION);
    double[] resolutions = eigen.values();
    if (resolutions.length > 0) {
      Matrix mix = eigen.vectors();
      mix.scaleRows(Arrays.stream(resolutions).map(a -> 1 / Math.sqrt(a)).toArray());
      Tiled.gemm(1, mix, whitened, 0, basis.rows(found, found + mix.rows()));
      Tiled.gemm(1, mix, rows, 0, duals.rows(found, found + mix.rows()));
    }
    return Arrays.stream(resolutions).map(a -> Math.min(1, a)).toArray();
  }

  /**
   * The variance of a scale's gradient is its conditional precision, and the funnel adds to that
   * gradient in proportion to its strength. So a regression gives the best strength, and the gain.
   */
  private static boolean tune(Funnel funnel, Trace trace, Metric metric) {
    double[][] positions = trace.positions().toArray(double[][]::new);
    double[][] gradients = trace.gradients().toArray(double[][]::new);
    double[][] pulled =
        Workspace.scoped(
            () -> {
              Chart chart = funnel.chart(positions.length);
              chart.enter(positions);
              return chart.pullBack(gradients);
            });
    double[] precisions = metric.precisions();
    double plain = 0;
    double cross = 0;
    double added = 0;
    for (ErrorScale scale : funnel.scales()) {
      int i = scale.coordinate();
      for (int draw = 0; draw < positions.length; draw++) {
        double change = pulled[draw][i] - gradients[draw][i];
        plain += gradients[draw][i] * gradients[draw][i] / precisions[i];
        cross += gradients[draw][i] * change / precisions[i];
        added += change * change / precisions[i];
      }
    }
    double strength = Math.max(0, Math.min(1, -cross / added));
    double gain = plain / (plain + strength * (2 * cross + strength * added));
    if (!(gain >= LEAST_GAIN)) {
      return false;
    }
    double[] factors = new double[precisions.length];
    Arrays.fill(factors, 1);
    funnel.scales().forEach(scale -> factors[scale.coordinate()] = Math.sqrt(gain));
    metric.scale(factors);
    funnel.settle(strength, metric);
    return true;
  }
}
