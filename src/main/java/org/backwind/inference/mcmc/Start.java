package org.backwind.inference.mcmc;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.backwind.linalg.Workspace;
import org.backwind.model.Layout;
import org.backwind.model.Variable;
import org.backwind.model.density.Feasibility;
import org.backwind.model.density.FisherRoot;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.density.Space;
import org.backwind.model.density.Tuning;

/**
 * Where sampling starts: coordinates that are tuned to the posterior, and its modes in them.
 *
 * @param complete false if there were more heavy modes than could be kept
 */
record Start(JointDensity density, List<Mode> modes, boolean complete) {

  /** The distance from a bound, in the data's sds, within which the posterior feels it. */
  private static final double PRESSED = 4;

  static Start find(Space space, Randomness random, Clock clock) {
    JointDensity rough =
        new JointDensity(space, Likelihood.of(space.model()), Tuning.NONE).smoothed();
    int n = rough.dimension();
    double[] feasible = Feasibility.find(rough, random.source());
    Mode first = new ModeSearch(rough, rough.parents(true), clock).climb(feasible, 2 + 0.05 * n);
    Identifiability.check(rough, first.position());
    JointDensity density = rough.retuned(tuning(rough, first));
    first.metric().close();

    Place place = new Place(rough, first.position()).in(density).settled(clock);
    Set<String> centred = Fields.centred(place.density());
    if (!centred.isEmpty()) {
      place = place.in(rough.retuned(place.density().tuning().centring(centred))).recentred();
    } else if (!density.follows()) {
      place = place.recentred();
    }
    density = place.density();
    ModeSearch search = new ModeSearch(density, density.parents(true), clock);
    Mode best = search.climb(place.position(), 0.5 + 0.01 * n);
    return search.explore(best, new Dispersal(rough, density, best).starts(random, clock));
  }

  private static Tuning tuning(JointDensity density, Mode mode) {
    Layout layout = density.space().continuous();
    double[] variances = mode.metric().variances();
    BitSet held = density.parents(true);
    Map<String, double[]> spread = new HashMap<>();
    for (Variable variable : layout.variables()) {
      spread.put(
          variable.name(),
          layout
              .elements(variable)
              .mapToDouble(
                  i ->
                      (held.get(i) ? 1 : Math.sqrt(variances[i]))
                          * density.slope(i, mode.position()[i]))
              .toArray());
    }
    Map<String, double[]> typical = Points.values(density, List.of(mode.position())).get(0);
    return Tuning.of(typical, spread, dataSd(density, mode));
  }

  /** The sd that the data alone give each element that they see directly, and otherwise NaN. */
  private static Map<String, double[]> dataSd(JointDensity density, Mode mode) {
    Likelihood likelihood = density.likelihood();
    Map<String, double[]> dataSd = new HashMap<>();
    if (likelihood == null) {
      return dataSd;
    }
    double[] inputs = new Probe(density).meanInputs(List.of(mode.position()));
    double[] precision = Workspace.scoped(() -> FisherRoot.precisions(likelihood, inputs));
    Layout layout = density.space().continuous();
    int[] owners = likelihood.owners(layout);
    for (int j = 0; j < owners.length; j++) {
      double sd = 1 / Math.sqrt(precision[j]);
      // The errors' parameters trade off in logs, unless the data press one against a bound.
      if (owners[j] >= 0
          && (likelihood.predicts(j)
              || density.space().clearance(owners[j], inputs[j]) < PRESSED * sd)) {
        Tuning.put(dataSd, layout.owner(owners[j]), layout.position(owners[j]), sd);
      }
    }
    return dataSd;
  }
}
