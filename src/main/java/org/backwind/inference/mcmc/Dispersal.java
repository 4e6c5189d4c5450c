package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.linalg.Vectors;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.distribution.Family;
import org.backwind.model.gaussian.Affine;

/** Spreads the starts of the search for other modes over the priors. */
final class Dispersal {
  /** There are more starts where they are cheap, and where a job's own formulas can add modes. */
  private static final int FEW_STARTS = 16;

  private static final int MANY_STARTS = 64;
  private static final double FEW_ENTRIES = 2e4;
  private static final int APPROACH = 12;

  private Dispersal() {}

  /**
   * Draws from the priors, some of them much wider. A flat variable is spread about the mode
   * instead.
   *
   * @param rough in the priors' own coordinates
   * @param density in the coordinates of the mode and of the starts
   */
  static List<double[]> starts(
      JointDensity rough, JointDensity density, Mode best, Randomness random) {
    int n = density.dimension();
    Likelihood likelihood = density.likelihood();
    boolean cheap = (double) n * (likelihood == null ? n : likelihood.rows()) < FEW_ENTRIES;
    List<double[]> draws = new ArrayList<>();
    int count = cheap || nonlinear(density.space().model()) ? MANY_STARTS : FEW_STARTS;
    for (int k = 0; k < count; k++) {
      draws.add(random.normals(n));
      Vectors.scale(1 + (k % 4) * Math.min(1, 3 / Math.sqrt(n)), draws.get(k));
    }
    List<double[]> starts =
        Points.move(rough, density, likelihood == null ? draws : approach(rough, draws));
    double[] variances = best.metric().variances();
    for (int i = 0; i < n; i++) {
      if (flat(density, i) && density.linear(i)) {
        for (double[] start : starts) {
          double fromZero = random.uniform() < 0.5 ? 0 : Math.abs(start[i] - best.position()[i]);
          start[i] =
              best.position()[i]
                  + 2 * Math.max(10 * Math.sqrt(variances[i]), fromZero) * random.normal();
        }
      }
    }
    return starts;
  }

  /**
   * A few steps towards the data, on the priors' scale. The mode's metric misleads so far out: it
   * lets a misfit in the background throw the fluxes and σ further still, and most of a climb is
   * then the way back. Flat variables have no such scale, and stay.
   */
  private static List<double[]> approach(JointDensity rough, List<double[]> draws) {
    BitSet held = rough.parents(true);
    IntStream.range(0, rough.dimension()).filter(i -> flat(rough, i)).forEach(held::set);
    return Ascent.inGroups(rough, draws, (ascent, some) -> ascent.unscaled(some, held, APPROACH))
        .stream()
        .map(Ascent.Peak::position)
        .toList();
  }

  private static boolean nonlinear(Model model) {
    Observations observations = model.observations();
    List<Observations.Term> terms = observations == null ? List.of() : observations.terms();
    Layout layout = Layout.of(model.variables());
    return Stream.concat(
            terms.stream().map(Observations.Term::source),
            model.conditions().stream().flatMap(condition -> condition.expressions().stream()))
        .anyMatch(expression -> Affine.of(expression, layout) == null);
  }

  private static boolean flat(JointDensity density, int coordinate) {
    return density.space().continuous().owner(coordinate).prior().family() == Family.FLAT;
  }
}
