package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.SymmetricEigen;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;
import org.backwind.model.Variable;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Spectrum;
import org.backwind.model.expression.Constant;
import org.backwind.model.expression.Expression;

/** Measures the {@link Spectrum} of each whitened variable whose sd is inferred. */
final class Spectra {
  /** Directions in which the data add less than this to the prior's precision are left alone. */
  private static final double WEAKEST = 0.1;

  private static final int MOST_DIRECTIONS = 500;

  private Spectra() {}

  /**
   * The most doubles that a variable's spectrum takes in the heap, with the one that it replaces.
   */
  static double heapValues(Variable variable, int rows) {
    int directions = Math.min(MOST_DIRECTIONS, Math.min(variable.size(), Curvature.rank(rows)));
    return follows(variable) ? 5.0 * directions * variable.size() : 0;
  }

  private static boolean follows(Variable variable) {
    return variable.prior().correlation() != null && !(sd(variable) instanceof Constant);
  }

  private static Expression sd(Variable variable) {
    return variable.prior().parameters().get(1);
  }

  /**
   * @param plain with the noise itself as coordinates, and tuned to the centre
   */
  static Map<String, Spectrum> at(JointDensity plain, double[] centre) {
    Map<String, Spectrum> spectra = new HashMap<>();
    Supplier<Matrix> root = Workspace.lazy(() -> new Curvature(plain).root(List.of(centre)));
    for (Variable variable : plain.whitened().stream().filter(Spectra::follows).toList()) {
      int first = plain.space().continuous().offset(variable.name());
      Matrix own = root.get().columns(first, first + variable.size());
      SymmetricEigen eigen = SymmetricEigen.ofGram(own, WEAKEST).greatest(MOST_DIRECTIONS);
      // A second pass mends what orthogonality was lost. It fails if the data see nothing.
      Matrix overlaps = Tiled.symmetricProduct(eigen.vectors(), eigen.vectors());
      if (Cholesky.factor(overlaps)) {
        Tiled.trsm(overlaps, eigen.vectors());
        double[] shares = Arrays.stream(eigen.values()).map(gain -> 1 / (1 + gain)).toArray();
        spectra.put(
            variable.name(),
            new Spectrum(eigen.vectors(), shares, sd(variable), plain.tuning().typical()));
      }
    }
    return spectra;
  }
}
