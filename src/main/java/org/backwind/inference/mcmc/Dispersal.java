package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.backwind.linalg.Vectors;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.expression.Expression;
import org.backwind.model.gaussian.Affine;

/** Spreads the starts of the search for other modes over the priors. */
final class Dispersal {
  private static final int FEW_STARTS = 16;

  /** Where starts are cheap, and where a job's own formulas can add modes. */
  private static final int MANY_STARTS = 64;

  private static final double FEW_ENTRIES = 2e4;

  /** The evaluations of an {@link #approach}. */
  private static final int APPROACH = 12;

  private final JointDensity rough;
  private final JointDensity density;
  private final Mode best;

  /**
   * @param rough in the priors' own coordinates
   * @param density in the coordinates of the mode and of the starts
   */
  Dispersal(JointDensity rough, JointDensity density, Mode best) {
    this.rough = rough;
    this.density = density;
    this.best = best;
  }

  /**
   * Draws from the priors, some of them much wider. A flat variable is spread about the mode
   * instead.
   */
  List<double[]> starts(Randomness random, Clock clock) {
    int n = density.dimension();
    Likelihood likelihood = density.likelihood();
    boolean cheap = (double) n * (likelihood == null ? n : likelihood.rows()) < FEW_ENTRIES;
    int count = cheap || nonlinear(density.space().model()) ? MANY_STARTS : FEW_STARTS;
    List<double[]> draws = new ArrayList<>();
    for (int k = 0; k < count; k++) {
      draws.add(random.normals(n));
      Vectors.scale(1 + (k % 4) * Math.min(1, 3 / Math.sqrt(n)), draws.get(k));
    }
    if (likelihood != null) {
      // Of many starts a few stay as drawn, half in each group, in case an approach leads astray.
      int drawn = count == MANY_STARTS ? FEW_STARTS / 2 : 0;
      approach(draws.subList(drawn, count - drawn), clock);
    }
    List<double[]> starts = Points.move(rough, density, draws);
    double[] variances = best.metric().variances();
    for (int i = 0; i < n; i++) {
      if (density.flat(i) && density.linear(i)) {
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
   * Moves draws a few steps towards the data, on the priors' scale. The mode's metric misleads so
   * far out: it lets a misfit in the background throw the fluxes and σ further still, and most of a
   * climb is then the way back. Flat variables have no such scale, and wait at the mode meanwhile.
   */
  private void approach(List<double[]> draws, Clock clock) {
    int[] flat = IntStream.range(0, rough.dimension()).filter(rough::flat).toArray();
    BitSet held = rough.parents(true);
    Arrays.stream(flat).forEach(held::set);
    List<double[]> from = draws.stream().map(double[]::clone).toList();
    if (!held.isEmpty()) {
      double[] mode = Points.move(density, rough, List.of(best.position())).get(0);
      from.forEach(point -> held.stream().forEach(i -> point[i] = mode[i]));
    }
    List<Ascent.Peak> ends =
        Ascent.inGroups(
            rough, from, (own, some) -> own.unscaled(some, held, APPROACH, p -> clock.expired()));
    for (int k = 0; k < ends.size(); k++) {
      double[] end = ends.get(k).position();
      for (int i : flat) {
        end[i] = draws.get(k)[i];
      }
      draws.set(k, end);
    }
  }

  private static boolean nonlinear(Model model) {
    List<Expression> formulas = new ArrayList<>();
    model.conditions().forEach(condition -> formulas.addAll(condition.expressions()));
    Observations observations = model.observations();
    if (observations != null) {
      observations.terms().forEach(term -> formulas.add(term.source()));
      formulas.add(observations.offset().source());
    }
    Layout layout = Layout.of(model.variables());
    return formulas.stream().anyMatch(formula -> Affine.of(formula, layout) == null);
  }
}
