package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.SymmetricEigen;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;
import org.backwind.model.Layout;
import org.backwind.model.ModelException;
import org.backwind.model.density.FisherRoot;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.distribution.Family;

/**
 * Refuses flat variables that the observations leave free in some direction, since they have no
 * posterior.
 */
final class Identifiability {
  /**
   * The share of a column's squared length below which what the others leave of it is rounding
   * error.
   */
  private static final double DEPENDENT = 1e-14;

  private static final int NAMED = 10;

  private Identifiability() {}

  static void check(JointDensity density, double[] position) {
    Layout layout = density.space().continuous();
    Likelihood likelihood = density.likelihood();
    // What priors, conditions or expressions do to a variable is left to the convergence checks.
    int[] open =
        density.separable().stream()
            .filter(e -> layout.owner(e).prior().family() == Family.FLAT)
            .filter(e -> Double.isInfinite(density.space().width(e)))
            .toArray();
    if (open.length == 0) {
      return;
    }
    int[] free =
        likelihood == null
            ? open
            : Workspace.scoped(() -> undetermined(density, likelihood, position, open));
    if (free.length > 0) {
      String names =
          Arrays.stream(free).limit(NAMED).mapToObj(layout::name).collect(Collectors.joining(", "));
      throw ModelException.inPrior(
          layout.owner(free[0]).name(),
          "Nothing determines %s%s: the prior is flat, and the observations do not see %s or cannot tell %<s apart. Give a proper prior."
              .formatted(
                  names,
                  free.length > NAMED ? " and " + (free.length - NAMED) + " more" : "",
                  free.length == 1 ? "it" : "them"));
    }
  }

  private static int[] undetermined(
      JointDensity density, Likelihood likelihood, double[] position, int[] open) {
    Matrix information =
        FisherRoot.at(likelihood, new Probe(density).meanInputs(List.of(position))).information();
    int[] owners = likelihood.owners(density.space().continuous());
    Matrix selector = Matrix.zeros(open.length, owners.length);
    for (int j = 0; j < owners.length; j++) {
      int k = Arrays.binarySearch(open, owners[j]);
      if (k >= 0) {
        selector.set(k, j, 1);
      }
    }
    Matrix own = Tiled.product(Tiled.product(selector, information), selector.t());
    double[] shrink =
        Arrays.stream(own.diagonal()).map(d -> d > 0 ? 1 / Math.sqrt(d) : 0).toArray();
    own.scaleRows(shrink);
    own.scaleColumns(shrink);
    SymmetricEigen eigen = SymmetricEigen.of(own);
    // Between bounds on one side, a direction is free only if it leads away from all of them.
    return IntStream.range(0, open.length)
        .filter(
            k ->
                shrink[k] == 0
                    || (density.linear(open[k])
                        && IntStream.range(0, open.length)
                            .anyMatch(
                                d ->
                                    eigen.values()[d] < DEPENDENT
                                        && Math.abs(eigen.vectors().get(d, k)) > 1e-3)))
        .map(k -> open[k])
        .toArray();
  }
}
