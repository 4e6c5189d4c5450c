package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.statistics.distribution.ChiSquaredDistribution;
import org.backwind.inference.Draws;
import org.backwind.inference.ExpressionDraws;
import org.backwind.inference.diagnostics.Convergence;
import org.backwind.linalg.Parallel;
import org.backwind.model.Model;

/** How well some draws of a model's variables and totals have converged. */
final class Assessment {
  private static final double RHAT = 1.01;
  private static final int WORST = 6;

  /** The R-hat limit is never looser than it is at this ESS, whatever the target. */
  private static final double LEAST_CALIBRATED_ESS = 1000;

  /** One element's statistics, under the name that a job would use. */
  private record Watched(
      String name, String owner, int element, Convergence.Statistics statistics, boolean frozen) {}

  private final Map<String, Convergence.Statistics[]> statistics = new LinkedHashMap<>();
  private final List<Watched> watched = new ArrayList<>();
  private final int targetEss;

  Assessment(Model model, Draws draws, int targetEss) {
    this.targetEss = targetEss;
    model.variables().forEach(v -> watch(v.name(), v.labels(), draws.of(v.name()), draws));
    model
        .totals()
        .forEach(
            t -> watch(t.name(), t.labels(), ExpressionDraws.of(t.expression(), draws), draws));
  }

  /**
   * By what factor the variables' worst elements here still fall short of the ESS in later draws.
   * It costs far less than a new assessment, which is of no use until they have reached it.
   */
  double shortfallOfWorst(Draws later) {
    List<Watched> worst =
        watched.stream()
            .filter(each -> later.values().containsKey(each.owner))
            .sorted(Comparator.comparingDouble(Assessment::ess))
            .limit(WORST)
            .toList();
    double[] ess = new double[worst.size()];
    Parallel.forEach(
        ess.length,
        k -> {
          double[] values = later.of(worst.get(k).owner);
          int size = values.length / later.count();
          ess[k] =
              Convergence.of(values, worst.get(k).element, size, later.chains(), later.length())
                  .ess();
        });
    return targetEss / Arrays.stream(ess).min().orElse(Double.POSITIVE_INFINITY);
  }

  private void watch(String name, List<String> labels, double[] values, Draws draws) {
    Convergence.Statistics[] each = Convergence.ofElements(values, draws.chains(), draws.length());
    statistics.put(name, each);
    for (int i = 0; i < each.length; i++) {
      if (!each[i].constant()) {
        watched.add(
            new Watched(
                each.length == 1 ? name : name + "[" + labels.get(i) + "]",
                name,
                i,
                each[i],
                frozen(values, i, each[i], draws)));
      }
    }
  }

  /**
   * Whether a continuous element never moves in half of some chain. Among many chains, one that
   * stands near the centre hardly shows in R-hat or the ESS.
   */
  private static boolean frozen(
      double[] values, int element, Convergence.Statistics statistics, Draws draws) {
    int size = values.length / draws.count();
    int half = draws.length() / 2;
    if (Arrays.stream(statistics.quantiles()).distinct().count() < statistics.quantiles().length) {
      return false;
    }
    for (int part = 0; part < 2 * draws.chains(); part++) {
      int first = (part / 2 * draws.length() + part % 2 * half) * size + element;
      int same = 1;
      while (same < half && values[first + same * size] == values[first]) {
        same++;
      }
      if (same == half) {
        return true;
      }
    }
    return false;
  }

  Map<String, Convergence.Statistics[]> statistics() {
    return statistics;
  }

  /** Zero for an element whose ESS is undefined, and infinite if everything is constant. */
  double leastEss() {
    return watched.stream().mapToDouble(Assessment::ess).min().orElse(Double.POSITIVE_INFINITY);
  }

  private static double ess(Watched element) {
    return Double.isNaN(element.statistics.ess()) ? 0 : element.statistics.ess();
  }

  double greatestRhat() {
    return watched.stream().mapToDouble(element -> element.statistics.rhat()).max().orElse(1);
  }

  /**
   * 1.01, plus what the largest of K elements exceeds a single one by through chance. For converged
   * chains split into d + 1 halves, R̂ − 1 is at most about χ²(d) / (2·ESS), and the allowance is
   * the gap between the 1 − 0.05/K and the 0.95 quantile of that.
   */
  double rhatLimit() {
    ChiSquaredDistribution chance = ChiSquaredDistribution.of(2 * Ensemble.CHAINS - 1);
    double gap =
        chance.inverseSurvivalProbability(0.05 / Math.max(1, watched.size()))
            - chance.inverseSurvivalProbability(0.05);
    return RHAT + gap / (2 * Math.max(LEAST_CALIBRATED_ESS, targetEss));
  }

  /** By what factor the run must lengthen to converge: at most 1 if it has. */
  double shortfall() {
    double shortfall = Math.max(targetEss / leastEss(), (greatestRhat() - 1) / (rhatLimit() - 1));
    if (watched.stream().anyMatch(Watched::frozen)) {
      shortfall = Math.max(shortfall, 2);
    }
    return Double.isNaN(shortfall) ? Double.POSITIVE_INFINITY : shortfall;
  }

  List<String> failures() {
    List<String> failures = new ArrayList<>();
    if (leastEss() < targetEss) {
      Watched worst = Collections.min(watched, Comparator.comparingDouble(Assessment::ess));
      failures.add(
          String.format(
              Locale.ROOT,
              "The effective sample size of %s is %.0f, short of the target of %d.",
              worst.name,
              ess(worst),
              targetEss));
    }
    if (!(greatestRhat() <= rhatLimit())) {
      Watched worst =
          Collections.max(
              watched, Comparator.comparingDouble(element -> element.statistics.rhat()));
      failures.add(
          String.format(
              Locale.ROOT,
              "The chains disagree about %s: its R-hat is %.3f, above the limit of %.3f.",
              worst.name,
              greatestRhat(),
              rhatLimit()));
    }
    watched.stream()
        .filter(Watched::frozen)
        .findFirst()
        .ifPresent(
            element -> failures.add("A chain is stuck at one value of " + element.name + "."));
    return failures;
  }
}
