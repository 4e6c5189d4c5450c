package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.backwind.linalg.Vectors;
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

  private static final int MOST_CENTRINGS = 12;

  /** A step of the parents, in their priors' sds, that the chains can make up for. */
  private static final double SETTLED = 0.1;

  /** The distance from a bound, in the data's sds, within which the posterior feels it. */
  private static final double PRESSED = 4;

  static Start find(Space space, Randomness random, Clock clock) {
    JointDensity rough =
        new JointDensity(space, Likelihood.of(space.model()), Tuning.NONE).smoothed();
    int n = rough.dimension();
    double[] feasible = Feasibility.find(rough, random.source());
    Mode first = new ModeSearch(rough, rough.everyParent(), clock).climb(feasible, 2 + 0.05 * n);
    Identifiability.check(rough, first.position());
    JointDensity density = rough.retuned(tuning(rough, first));
    first.metric().close();

    double[] position = Points.move(rough, density, List.of(first.position())).get(0);
    // The joint mode of a hierarchy lies in a funnel's neck. With coordinates that are centred anew
    // before each short climb, the parents go to the mode of their marginal instead, as in EM.
    int[] parents = density.parents(true).stream().toArray();
    double[] last = new double[parents.length];
    double damping = 1;
    for (int round = 0; density.follows() && round < MOST_CENTRINGS && !clock.expired(); round++) {
      JointDensity centred = Centring.about(density, List.of(position));
      position = Points.move(density, centred, List.of(position)).get(0);
      density = centred;
      double[] nudged = new ModeSearch(centred, centred.parents(false), clock).nudge(position);
      double[] step = Vectors.difference(nudged, position);
      // Each climb overshoots, since the coordinates suit only where it starts.
      damping /= Vectors.dot(Vectors.pick(step, parents), last) < 0 ? 2 : 1;
      Vectors.scale(damping, step);
      Vectors.addScaled(1, step, position);
      last = Vectors.pick(step, parents);
      if (Arrays.stream(last).allMatch(moved -> Math.abs(moved) < SETTLED)) {
        break;
      }
    }
    ModeSearch search = new ModeSearch(density, density.parents(true), clock);
    Mode best = search.climb(position, 0.5 + 0.01 * n);
    return search.explore(best, new Dispersal(rough, density, best).starts(random, clock));
  }

  private static Tuning tuning(JointDensity density, Mode mode) {
    Layout layout = density.space().continuous();
    double[] variances = mode.metric().variances();
    BitSet held = density.everyParent();
    Map<String, double[]> spread = new HashMap<>();
    for (Variable variable : layout.variables()) {
      int first = layout.offset(variable.name());
      spread.put(
          variable.name(),
          IntStream.range(first, first + variable.size())
              .mapToDouble(
                  i ->
                      (held.get(i) ? 1 : Math.sqrt(variances[i]))
                          * density.slope(i, mode.position()[i]))
              .toArray());
    }
    Map<String, double[]> typical = Points.values(density, List.of(mode.position())).get(0);
    return Tuning.of(density.space(), typical, spread, dataSd(density, mode));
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
