package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.Layout;
import org.backwind.model.Variable;
import org.backwind.model.density.FisherRoot;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;

/**
 * Builds a metric from the model's own structure: the likelihood's Fisher information, pulled back
 * to the coordinates, plus the curvature of the priors, links and conditions. Both are averaged
 * over some points. The derivatives of the second part, which is cheap, are finite differences.
 */
final class Curvature {
  /**
   * Up to here the metric is dense unless low rank is both cheaper and as good; up to the second,
   * if there are at least half as many rows as unknowns.
   */
  private static final int USUALLY_DENSE = 1200;

  private static final int LARGEST_DENSE = 6000;

  /** A dense metric costs n² a step, and one of low rank about so many times m·n. */
  private static final int LOW_RANK_COST = 6;

  /** Up to here either costs little. */
  private static final int ALWAYS_DENSE = 500;

  /** The most rows of the information's root that a low-rank metric is made from. */
  private static final int LARGEST_RANK = 2500;

  /** The finite difference, in conditional sds. */
  private static final double STEP = 1e-4;

  /** What the precision of a held coordinate is multiplied by. */
  static final double HELD = 1e12;

  private final JointDensity density;
  private final int n;
  private final double[] steps;
  private final Probe probe;
  private final BitSet separable;
  private final FullCurvature full;

  Curvature(JointDensity density) {
    this.density = density;
    n = density.dimension();
    steps = new double[n];
    Arrays.fill(steps, STEP / 100);
    probe = new Probe(density, steps);
    separable = density.separable();
    full =
        new FullCurvature(
            density, separable, probe, Workspace.lazy(() -> new Probe(density, steps)));
  }

  /**
   * Whether the metric may be dense, which takes the more memory.
   *
   * @param fields whether any correlated variable may be sampled in its own values
   */
  static boolean mayBeDense(int dimension, int rows, boolean fields) {
    return dimension <= (fields ? Fields.LARGEST : USUALLY_DENSE)
        || (dimension <= LARGEST_DENSE && 2 * rows > dimension);
  }

  /** The most directions that a low-rank metric can have. */
  static int rank(int rows) {
    return Math.min(2 * rows + 2, LARGEST_RANK);
  }

  /** A low-rank metric takes the prior's curvature as diagonal, as a separable density's is. */
  private boolean dense() {
    return mayBeDense(n, rows(), !density.tuning().centred().isEmpty())
        && !(n > ALWAYS_DENSE && LOW_RANK_COST * rows() < n && separable.cardinality() == n);
  }

  /**
   * @param held coordinates that the metric should not let move
   */
  Metric at(List<double[]> points, BitSet held) {
    Metric metric = dense() ? denseAt(points, held) : lowRankAt(points, held);
    double[] precisions = metric.precisions();
    Arrays.setAll(steps, i -> held.get(i) ? steps[i] : STEP / Math.sqrt(precisions[i]));
    return metric;
  }

  /**
   * For weighing a mode. The information from a point nearby, with errors a tenth larger, would add
   * a tenth of an e-fold to the mass for each element that the data see.
   */
  Metric exactlyAt(double[] point, BitSet held) {
    Likelihood likelihood = density.likelihood();
    if (likelihood != null && dense()) {
      likelihood.renewInformation(probe.meanInputs(List.of(point)));
    }
    return at(List.of(point), held);
  }

  private int rows() {
    Likelihood likelihood = density.likelihood();
    return likelihood == null ? 0 : likelihood.rows();
  }

  private Metric denseAt(List<double[]> points, BitSet held) {
    try (Matrix precision = Matrix.zeros(n, n)) {
      Workspace.run(() -> full.write(points, precision));
      for (int i = 0; i < n; i++) {
        double own = precision.get(i, i);
        precision.set(i, i, (own > 0 && Double.isFinite(own) ? own : 1) * (held.get(i) ? HELD : 1));
      }
      return DenseMetric.of(precision);
    }
  }

  /**
   * The prior's curvature is taken as diagonal, and the root's rows are pulled back at the centre.
   */
  private Metric lowRankAt(List<double[]> points, BitSet held) {
    double[] prior = Vectors.mean(diagonalBends(points));
    // Warps couple the noise, so that a step of all of it would not give the diagonal.
    density.noise().stream().forEach(i -> prior[i] = 1);
    Arrays.setAll(
        prior, i -> Math.max(prior[i], FullCurvature.LEAST_PRIOR) * (held.get(i) ? HELD : 1));
    try (Matrix root = Workspace.keeping(() -> pulledBack(inputRoot(points), points))) {
      return LowRankMetric.of(prior, root);
    }
  }

  /** Of the likelihood's information about its inputs. */
  Matrix inputRoot(List<double[]> points) {
    Likelihood likelihood = density.likelihood();
    return likelihood == null
        ? Matrix.zeros(1, 1)
        : FisherRoot.at(likelihood, probe.meanInputs(points)).stacked(rank(rows()));
  }

  /** Of its information about the coordinates. */
  Matrix pulledBack(Matrix inputRoot, List<double[]> points) {
    Matrix pulled = Matrix.zeros(inputRoot.rows(), n);
    probe.pullBack(full.standIns(points, 1).get(0), inputRoot, pulled);
    return pulled;
  }

  /** At each point. Each variable that is not separable steps by itself. */
  private List<double[]> diagonalBends(List<double[]> points) {
    Layout layout = density.space().continuous();
    List<int[]> sets = new ArrayList<>(List.of(separable.stream().toArray()));
    for (Variable variable : layout.variables()) {
      if (!separable.get(layout.offset(variable.name()))) {
        sets.add(layout.elements(variable).toArray());
      }
    }
    List<double[]> all = points.stream().map(point -> new double[n]).toList();
    for (int[] set : sets) {
      List<Probe.Change> changes = probe.together(points, set);
      for (int k = 0; k < all.size(); k++) {
        Vectors.addScaled(1, changes.get(k).bends(), all.get(k));
      }
    }
    return all;
  }
}
