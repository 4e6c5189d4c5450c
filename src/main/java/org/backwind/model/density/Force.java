package org.backwind.model.density;

import java.util.Arrays;
import java.util.List;
import org.backwind.linalg.Vectors;
import org.jspecify.annotations.Nullable;

/**
 * A cheap stand-in for a density's gradient, near some points of the posterior. Leapfrog steps are
 * reversible and keep volume under any force that depends on the position alone, so with the exact
 * density in each accept step its errors cost acceptances and never change the posterior.
 */
public final class Force {
  private static final int FEW = 32;

  private final JointDensity density;
  private final @Nullable RoughLikelihood likelihood;

  /**
   * Summing out discrete states takes their exact densities, and a full covariance outweighs all. A
   * force also costs an evaluation at each trajectory's end, which a few splines cannot make up
   * for.
   */
  public static boolean suits(JointDensity density) {
    Likelihood likelihood = density.likelihood();
    return density.space().discrete().isEmpty()
        && (likelihood == null
            ? density.dimension() > FEW
            : likelihood.observations.errors().covariance() == null);
  }

  /**
   * Makes the force for a density that it {@linkplain #suits suits}.
   *
   * @param sd the posterior sd of each coordinate
   * @param negligible the sum of the squares of the whitened sensitivities that may be left out
   * @param rounds whether the roots of correlations may be rounded
   */
  public Force(
      JointDensity exact,
      List<double[]> positions,
      double[] sd,
      double negligible,
      boolean rounds) {
    density = exact.tabulated(new Focus(Vectors.mean(positions), sd, rounds));
    Likelihood observations = exact.likelihood();
    if (observations == null) {
      likelihood = null;
    } else {
      double[][] inputs =
          new DensityEvaluator(exact, positions.size())
              .forward(positions.toArray(double[][]::new), new int[positions.size()]);
      likelihood = new RoughLikelihood(observations, Arrays.asList(inputs), negligible);
    }
  }

  /** Evaluates the force in several lanes. It belongs to one thread. */
  public final class Lanes {
    private final DensityEvaluator prior;
    private final RoughLikelihood.@Nullable Lanes rows;
    private final int[] states;
    private final double[][] byInputs;

    public Lanes(int lanes) {
      prior = new DensityEvaluator(density, lanes);
      rows = likelihood == null ? null : likelihood.new Lanes(lanes);
      states = new int[lanes];
      byInputs = new double[lanes][density.inputs().size()];
    }

    public void at(double[][] positions, double[][] force) {
      double[][] inputs = prior.forward(positions, states);
      if (rows != null) {
        rows.gradient(inputs, byInputs);
      }
      prior.pullBack(1, byInputs, force);
    }
  }
}
