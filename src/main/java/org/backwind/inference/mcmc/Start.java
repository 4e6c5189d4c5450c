package org.backwind.inference.mcmc;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.backwind.linalg.Workspace;
import org.backwind.model.Variable;
import org.backwind.model.density.Feasibility;
import org.backwind.model.density.FisherRoot;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.density.Space;
import org.backwind.model.density.Tuning;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Reference;

/**
 * Where sampling starts: coordinates that are tuned to the posterior, and its modes in them.
 *
 * @param pull see {@link Tuning}; the density does not use it yet, since a search for modes needs
 *     every variable to follow its parents fully
 */
record Start(JointDensity density, List<Mode> modes, Map<String, double[]> pull) {
  /** Dispersed starts: more where they are cheap. */
  private static final int FEW_STARTS = 16;

  private static final int MANY_STARTS = 64;
  private static final double CHEAP = 2e4;

  static Start find(Space space, Randomness random) {
    Likelihood likelihood = Likelihood.of(space.model());
    JointDensity rough = new JointDensity(space, likelihood, Tuning.NONE);
    int n = rough.dimension();
    Mode first =
        new ModeSearch(rough).climb(Feasibility.find(rough, random.source()), 2 + 0.05 * n);
    Map<String, double[]> point = Points.values(rough, List.of(first.position())).get(0);
    Identifiability.check(rough, first.position());

    double[] spread = first.metric().variances();
    Arrays.setAll(spread, i -> Math.sqrt(spread[i]) * rough.slope(i, first.position()[i]));
    Tuning tuning =
        new Tuning(point, byVariable(space, spread), dataSd(rough, first), Map.of(), false);
    Map<String, double[]> pull = pull(rough, first, point);
    first.metric().close();

    JointDensity density = rough.retuned(tuning);
    ModeSearch search = new ModeSearch(density);
    Mode best =
        search.climb(Points.move(rough, density, List.of(first.position())).get(0), 0.5 + 0.01 * n);
    int count =
        (double) n * (likelihood == null ? 1 : likelihood.rows()) < CHEAP
            ? MANY_STARTS
            : FEW_STARTS;
    List<double[]> starts =
        Points.move(rough, density, Stream.generate(() -> random.normals(n)).limit(count).toList());
    double[] variances = best.metric().variances();
    for (double[] start : starts) {
      for (int i = 0; i < n; i++) {
        if (space.continuous().owner(i).prior().family() == Family.FLAT && density.linear(i)) {
          double width =
              Math.max(
                  10 * Math.sqrt(variances[i]),
                  random.uniform() < 0.5 ? 0 : Math.abs(start[i] - best.position()[i]));
          start[i] = best.position()[i] + 2 * width * random.normal();
        }
      }
    }
    return new Start(density, search.explore(best, starts), pull);
  }

  private static Map<String, double[]> dataSd(JointDensity density, Mode mode) {
    Likelihood likelihood = density.likelihood();
    Map<String, double[]> dataSd = new HashMap<>();
    if (likelihood != null) {
      double[] inputs = new Curvature(density).meanInputs(List.of(mode.position()));
      double[] precision =
          Workspace.scoped(() -> FisherRoot.at(likelihood, inputs).meanPrecision());
      int offset = 0;
      for (Expression source : likelihood.sources()) {
        if (source instanceof Reference variable && offset < precision.length) {
          dataSd.put(
              variable.name(),
              Arrays.stream(precision, offset, offset + source.size())
                  .map(p -> 1 / Math.sqrt(p))
                  .toArray());
        }
        offset += source.size();
      }
    }
    return dataSd;
  }

  /** A coordinate that follows its parents fully has the precision 1 + pull · σ². */
  private static Map<String, double[]> pull(
      JointDensity density, Mode mode, Map<String, double[]> point) {
    double[] precisions = mode.metric().precisions();
    Map<String, double[]> pull = density.noiseScales(point);
    pull.forEach(
        (name, scale) -> {
          int first = density.space().continuous().offset(name);
          Arrays.setAll(scale, i -> Math.max(0, precisions[first + i] - 1) / scale[i] / scale[i]);
        });
    return pull;
  }

  private static Map<String, double[]> byVariable(Space space, double[] values) {
    Map<String, double[]> parts = new HashMap<>();
    for (Variable variable : space.continuous().variables()) {
      int first = space.continuous().offset(variable.name());
      parts.put(variable.name(), Arrays.copyOfRange(values, first, first + variable.size()));
    }
    return parts;
  }
}
