package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.List;
import org.backwind.linalg.LaneProducts;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Panels;
import org.backwind.linalg.Vectors;
import org.backwind.model.density.ErrorScale;
import org.jspecify.annotations.Nullable;

/**
 * Non-centres the residuals. A state that can fit the rows does so only to within their errors, so
 * σ and the residuals make a funnel, as a spread and its children do. Here the position is u =
 * centre + w + Σₖ (fₖ − 1) zₖ dₖ, with z = duals · w, so that the state widens with σ along each
 * direction dₖ that the rows determine.
 *
 * <p>If the rows' variance is v times that at the reference, a normal posterior with the resolution
 * a has the relative sd f = √(v / (a + (1 − a) v)). The duals are biorthogonal to the directions,
 * and neither involves σ, so the Jacobian is Πₖ fₖ.
 */
final class Funnel implements AutoCloseable {
  /**
   * The next few directions, which follow one scale.
   *
   * @param resolutions the data's share of the precision along each, at the reference
   */
  record Block(ErrorScale scale, double[] resolutions) {}

  /** The typical log v within which the directions and their resolutions still hold. */
  private static final double NEAR = 0.4;

  private final List<Block> blocks;
  private final double[] centre;
  private final Matrix directions;
  private final Matrix duals;

  /** The directions and the duals in 16 bits; null until they are rounded. */
  private @Nullable List<Panels<float[]>> panels;

  /** The power to which v is raised: 1 if the state is linear in its coordinates, or else less. */
  private double strength = 1;

  /** Takes over the matrices, which have a row for each direction. */
  Funnel(List<Block> blocks, double[] centre, Matrix directions, Matrix duals) {
    this.blocks = blocks;
    this.centre = centre;
    this.directions = directions;
    this.duals = duals;
  }

  List<ErrorScale> scales() {
    return blocks.stream().map(Block::scale).toList();
  }

  /**
   * Fixes the strength, and rounds the matrices for use within trajectories unless that would move
   * a whitened position much.
   */
  void settle(double newStrength, Metric metric) {
    strength = newStrength;
    double stiffness =
        Math.pow(directions.largest(), 2) * Arrays.stream(metric.precisions()).sum()
            + Math.pow(duals.largest(), 2) * Arrays.stream(metric.variances()).sum();
    if (stiffness < Metric.ROUGH_STIFFNESS) {
      panels = List.of(Panels.inFloats(directions, 0), Panels.inFloats(duals, 0));
    }
  }

  /** Whether, at the centre of some points, the scales are still near their reference. */
  boolean suits(List<double[]> points) {
    double[] mean = Vectors.mean(points);
    double[] slope = new double[2];
    return scales().stream()
            .mapToDouble(scale -> Math.abs(scale.logVariance(mean[scale.coordinate()], slope)))
            .sum()
        < NEAR * blocks.size();
  }

  Chart chart(int lanes) {
    return new Lanes(lanes);
  }

  @Override
  public void close() {
    directions.close();
    duals.close();
  }

  private record Products(LaneProducts directions, LaneProducts duals) {}

  private final class Lanes implements Chart {
    private final Products exact;
    private final Products rough;
    private final double[][] w;
    private final double[][] pulled;
    private final double[][] z;

    /** Each direction's f, and the derivative of log f by its scale's coordinate. */
    private final double[][] widths;

    private final double[][] rates;
    private final double[][] along;
    private final double[] firstLogJacobian;

    Lanes(int lanes) {
      exact = new Products(LaneProducts.of(directions, lanes), LaneProducts.of(duals, lanes));
      rough =
          panels == null
              ? exact
              : new Products(
                  LaneProducts.inFloats(panels.get(0), lanes),
                  LaneProducts.inFloats(panels.get(1), lanes));
      w = new double[lanes][centre.length];
      pulled = new double[lanes][centre.length];
      z = new double[lanes][duals.rows()];
      widths = new double[lanes][duals.rows()];
      rates = new double[lanes][duals.rows()];
      along = new double[lanes][duals.rows()];
      firstLogJacobian = new double[lanes];
    }

    @Override
    public void enter(double[][] positions) {
      for (int lane = 0; lane < w.length; lane++) {
        Vectors.copy(positions[lane], w[lane]);
        Vectors.addScaled(-1, centre, w[lane]);
        setWidths(lane);
        firstLogJacobian[lane] = Vectors.sumOfLogs(widths[lane]);
      }
      exact.duals.apply(w, along);
      for (int lane = 0; lane < w.length; lane++) {
        for (int k = 0; k < z[lane].length; k++) {
          z[lane][k] = along[lane][k] / widths[lane][k];
          along[lane][k] = z[lane][k] - along[lane][k];
        }
      }
      exact.directions.pullBack(along, w);
    }

    @Override
    public void drift(double time, double[][] velocities, double[][] positions, boolean last) {
      Products products = last ? exact : rough;
      PLAIN.drift(time, velocities, w, last);
      products.duals.apply(w, z);
      for (int lane = 0; lane < w.length; lane++) {
        setWidths(lane);
        for (int k = 0; k < z[lane].length; k++) {
          along[lane][k] = (widths[lane][k] - 1) * z[lane][k];
        }
        Vectors.copy(centre, positions[lane]);
        Vectors.addScaled(1, w[lane], positions[lane]);
      }
      products.directions.pullBack(along, positions);
    }

    @Override
    public double[][] pullBack(double[][] gradients) {
      rough.directions.apply(gradients, along);
      for (int lane = 0; lane < w.length; lane++) {
        Vectors.copy(gradients[lane], pulled[lane]);
        int k = 0;
        for (Block block : blocks) {
          for (int end = k + block.resolutions.length; k < end; k++) {
            double width = widths[lane][k];
            pulled[lane][block.scale.coordinate()] +=
                rates[lane][k] * (1 + along[lane][k] * width * z[lane][k]);
            along[lane][k] *= width - 1;
          }
        }
      }
      rough.duals.pullBack(along, pulled);
      return pulled;
    }

    @Override
    public double expansion(int lane) {
      return Vectors.sumOfLogs(widths[lane]) - firstLogJacobian[lane];
    }

    private void setWidths(int lane) {
      double[] slope = new double[2];
      int k = 0;
      for (Block block : blocks) {
        int coordinate = block.scale.coordinate();
        double at = centre[coordinate] + w[lane][coordinate];
        double v = Math.exp(strength * block.scale.logVariance(at, slope));
        for (double a : block.resolutions) {
          double precision = a + (1 - a) * v;
          widths[lane][k] = Math.sqrt(v / precision);
          rates[lane][k++] = 0.5 * strength * slope[0] * a / precision;
        }
      }
    }
  }
}
