package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.SymmetricEigen;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;
import org.backwind.model.Layout;
import org.backwind.model.Variable;
import org.backwind.model.density.InducingPoints;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.density.Spectrum;
import org.backwind.model.density.Tuning;
import org.backwind.model.density.Warp;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Constant;
import org.jspecify.annotations.Nullable;

/** Fits each whitened variable's {@link Warp}s to the data. */
final class Warps {
  /** Directions in which the data add less than this to the prior's precision are left alone. */
  private static final double WEAKEST = 0.1;

  private static final int MOST_DIRECTIONS = 500;

  private final JointDensity plain;
  private final Likelihood likelihood;
  private final Layout layout;

  /** Of the likelihood's information about its inputs, and about the coordinates. */
  private final Supplier<Matrix> inputRoot;

  private final Supplier<Matrix> root;

  private Warps(JointDensity plain, Likelihood likelihood, List<double[]> centre) {
    this.plain = plain;
    this.likelihood = likelihood;
    layout = plain.space().continuous();
    Supplier<Curvature> curvature = Workspace.lazy(() -> new Curvature(plain));
    inputRoot = Workspace.lazy(() -> curvature.get().inputRoot(centre));
    root = Workspace.lazy(() -> curvature.get().pulledBack(inputRoot.get(), centre));
  }

  /**
   * Of the variables that get any.
   *
   * @param plain with the noise itself as coordinates, and tuned to the centre
   */
  static Map<String, List<Warp>> at(JointDensity plain, double[] centre) {
    Map<String, List<Warp>> all = new HashMap<>();
    Likelihood likelihood = plain.likelihood();
    if (likelihood != null) {
      Warps warps = new Warps(plain, likelihood, List.of(centre));
      plain.whitened().forEach(variable -> all.put(variable.name(), warps.of(variable)));
      all.values().removeIf(List::isEmpty);
    }
    return all;
  }

  /** The most doubles that a variable's warps take in the heap, with those that they replace. */
  static double heapValues(Variable variable, int rows) {
    int directions = Math.min(MOST_DIRECTIONS, Math.min(variable.size(), Curvature.rank(rows)));
    return 5.0
        * variable.size()
        * ((hasSpectrum(variable) ? directions : 0) + 2 * InducingPoints.most(variable));
  }

  private static boolean hasSpectrum(Variable variable) {
    return variable.prior().correlation() != null
        && !(variable.prior().parameters().get(1) instanceof Constant);
  }

  private List<Warp> of(Variable variable) {
    return Stream.<Warp>concat(
            Stream.ofNullable(InducingPoints.choose(plain.space(), variable, plain.tuning())),
            Stream.ofNullable(hasSpectrum(variable) ? spectrum(variable) : null))
        .toList();
  }

  /** Null if the data see nothing. */
  private @Nullable Spectrum spectrum(Variable variable) {
    Matrix own = root.get().columns(layout.offset(variable.name()), layout.end(variable));
    SymmetricEigen eigen = SymmetricEigen.ofGram(own, WEAKEST).greatest(MOST_DIRECTIONS);
    Matrix directions = eigen.vectors();
    // A second pass mends what orthogonality was lost.
    Matrix overlaps = Tiled.symmetricProduct(directions, directions);
    if (!Cholesky.factor(overlaps)) {
      return null;
    }
    Tiled.trsm(overlaps, directions);
    double[] shares = Arrays.stream(eigen.values()).map(gain -> 1 / (1 + gain)).toArray();
    Matrix misfit = Tiled.product(Matrix.row(slopesByLocation(variable)), inputRoot.get().t());
    Matrix falls = Tiled.product(Tiled.product(misfit, own), directions.t());
    falls.scaleColumns(shares);
    return new Spectrum(
        directions, shares, falls.toArray(), variable.prior(), plain.tuning().typical());
  }

  /** Of the likelihood's inputs, by the μ of a variable that they see directly. */
  private double[] slopesByLocation(Variable variable) {
    boolean logs = variable.prior().family() == Family.LOGNORMAL;
    return Arrays.stream(likelihood.owners(layout))
        .mapToDouble(
            element -> {
              if (element < 0 || !layout.owner(element).equals(variable)) {
                return 0;
              }
              return logs
                  ? Tuning.lookUp(plain.tuning().typical(), variable, layout.position(element), 0)
                  : 1;
            })
        .toArray();
  }
}
