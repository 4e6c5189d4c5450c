package org.backwind.inference.summary;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.inference.diagnostics.Convergence.Statistics;
import org.backwind.inference.diagnostics.Valley;
import org.backwind.model.Derived;
import org.backwind.model.Variable;

/**
 * The finding that some elements' draws fall into separate modes, and what that does to a total.
 */
final class ModeFindings {
  /** A total is mentioned if its means in the two modes are this many of its sds apart. */
  private static final double NOTABLE = 0.5;

  private record Split(Variable variable, int element, String name, Valley valley) {}

  /** An element's means in the draws on each side of a valley. */
  private record Sides(String name, double below, double above, double sd) {
    double gap() {
      return sd > 0 ? Math.abs(above - below) / sd : 0;
    }
  }

  private final SampledMarginals marginals;
  private final Split split;
  private final int[] drawsBelow;
  private final int[] drawsAbove;

  private ModeFindings(SampledMarginals marginals, Split split) {
    this.marginals = marginals;
    this.split = split;
    double[] values = marginals.draws().of(split.variable.name());
    boolean[] above = new boolean[marginals.draws().count()];
    for (int draw = 0; draw < above.length; draw++) {
      above[draw] = values[draw * split.variable.size() + split.element] > split.valley.at();
    }
    drawsBelow = IntStream.range(0, above.length).filter(draw -> !above[draw]).toArray();
    drawsAbove = IntStream.range(0, above.length).filter(draw -> above[draw]).toArray();
  }

  static Stream<Finding> of(
      SampledMarginals marginals, Map<String, Estimate> variables, Map<String, Estimate> totals) {
    List<Split> splits = new ArrayList<>();
    for (Variable variable : marginals.model().variables()) {
      Estimate estimate = Objects.requireNonNull(variables.get(variable.name()));
      Statistics[] statistics = marginals.statistics(variable.reference());
      for (int i = 0; i < statistics.length; i++) {
        Valley valley = statistics[i].valley();
        if (valley != null) {
          splits.add(new Split(variable, i, estimate.elementName(variable.name(), i), valley));
        }
      }
    }
    if (splits.isEmpty()) {
      return Stream.empty();
    }
    splits.sort(Comparator.comparingDouble(split -> -split.valley.depth()));
    return new ModeFindings(marginals, splits.get(0)).finding(splits, totals);
  }

  private Stream<Finding> finding(List<Split> splits, Map<String, Estimate> totals) {
    double[] values = marginals.draws().of(split.variable.name());
    double below = mean(values, split.element, drawsBelow);
    double above = mean(values, split.element, drawsAbove);
    double share = (double) drawsAbove.length / marginals.draws().count();
    Map<String, Double> evidence =
        new HashMap<>(
            Map.of(
                "valley", split.valley.at(),
                "shareAbove", share,
                "meanBelow", below,
                "meanAbove", above));
    String effect = "";
    Optional<Sides> moved = mostMoved(totals);
    if (moved.isPresent()) {
      Sides total = moved.get();
      evidence.putAll(Map.of("totalBelow", total.below, "totalAbove", total.above));
      effect =
          String.format(
              Locale.ROOT,
              " %s averages %.4g in the first and %.4g in the second.",
              total.name,
              total.below,
              total.above);
    }
    Suspects suspects =
        new Suspects(
            "severalModes",
            "%s has separate modes, so one mean and sd describe it poorly: %.0f%% of the draws lie"
                + " around %.4g, and %.0f%% around %.4g.%s",
            "Report the modes apart. If one is not credible, bound the prior at the valley and run"
                + " the job again.");
    suspects.add(
        split.name, 1, evidence, split.name, 100 * (1 - share), below, 100 * share, above, effect);
    splits.stream().skip(1).forEach(other -> suspects.add(other.name, 0, Map.of()));
    return suspects.finding();
  }

  private Optional<Sides> mostMoved(Map<String, Estimate> totals) {
    List<Sides> all = new ArrayList<>();
    for (Derived total : marginals.model().totals()) {
      Estimate estimate = Objects.requireNonNull(totals.get(total.name()));
      double[] values = marginals.sample(total.expression());
      for (int i = 0; i < total.expression().size(); i++) {
        all.add(
            new Sides(
                estimate.elementName(total.name(), i),
                mean(values, i, drawsBelow),
                mean(values, i, drawsAbove),
                Numbers.at(estimate.sd(), i)));
      }
    }
    return all.stream()
        .filter(sides -> sides.gap() > NOTABLE)
        .max(Comparator.comparingDouble(Sides::gap));
  }

  /** Of one element in some draws, with values laid out as draw × element. */
  private double mean(double[] values, int element, int[] draws) {
    int size = values.length / marginals.draws().count();
    return Arrays.stream(draws).mapToDouble(draw -> values[draw * size + element]).sum()
        / draws.length;
  }
}
