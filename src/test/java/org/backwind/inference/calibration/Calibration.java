package org.backwind.inference.calibration;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;
import org.apache.commons.statistics.distribution.ChiSquaredDistribution;
import org.backwind.inference.Engines;
import org.backwind.inference.Monitor;
import org.backwind.inference.Posterior;
import org.backwind.inference.summary.Estimate;
import org.backwind.inference.summary.Marginals;
import org.backwind.inference.summary.Summary;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Workspace;
import org.backwind.model.Engine;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.Sampling;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.simulation.Points;
import org.backwind.model.simulation.Prediction;
import org.backwind.model.simulation.RandomStreams;
import org.backwind.model.simulation.Simulator;

/**
 * Simulation-based calibration (Talts et al. 2018). If a truth comes from the prior and the data
 * from the truth, the truth's rank among posterior draws is uniform, and intervals cover it as
 * often as they claim. Unconverged replicates count like the others.
 */
final class Calibration {
  private static final int BINS = 10;
  private static final int RANKED_DRAWS = 400;
  private static final int MAX_SECONDS = 600;

  private final Model model;
  private final int targetEss;
  private final Map<String, int[]> ranks = new LinkedHashMap<>();
  private final List<String> unconverged = new ArrayList<>();

  /** For each replicate, the share of its continuous elements inside the 68% and 95% intervals. */
  private final List<double[]> coverage = new ArrayList<>();

  private Calibration(Model model, int targetEss) {
    this.model = model;
    this.targetEss = targetEss;
  }

  /** The model's conditions enter each fit but not the simulation, so they can plant a bug. */
  static Calibration run(Model model, int replicates, int targetEss) {
    Calibration calibration = new Calibration(model, targetEss);
    // Such small jobs gain more from running side by side than from sharing the cores.
    Parallel.forEach(
        replicates, k -> Parallel.alone(() -> Workspace.run(() -> calibration.replicate(k + 1))));
    return calibration;
  }

  private void replicate(long seed) {
    Simulator.Simulation simulation = Simulator.simulate(model, Map.of(), seed);
    Sampling sampling = new Sampling(seed, targetEss, MAX_SECONDS, null);
    Posterior posterior = Engines.solve(simulation.model(), Engine.AUTO, sampling, Monitor.NONE);
    tally(
        seed,
        simulation,
        Summary.of(posterior, seed, simulation.truth()),
        Marginals.of(posterior, seed).thinned(RANKED_DRAWS));
  }

  private synchronized void tally(
      long seed, Simulator.Simulation simulation, Summary summary, Points draws) {
    if (!summary.failures().isEmpty()) {
      unconverged.add("seed " + seed + ": " + String.join(" ", summary.failures()));
    }
    Points truth = new Points(1, simulation.truth());
    List<Estimate> continuous = new ArrayList<>(summary.totals().values());
    for (Variable variable : model.variables()) {
      rank(
          seed,
          variable.name(),
          truth.evaluate(variable.reference()),
          draws.evaluate(variable.reference()));
      if (variable.prior().family() != Family.CATEGORICAL) {
        continuous.add(summary.variables().get(variable.name()));
      }
    }
    model
        .totals()
        .forEach(
            t ->
                rank(
                    seed,
                    t.name(),
                    truth.evaluate(t.expression()),
                    draws.evaluate(t.expression())));
    // A fit that ignored the data would return the prior, and pass on every rank but this one.
    Observations observations = Objects.requireNonNull(simulation.model().observations());
    rank(seed, "misfit", misfits(observations, truth), misfits(observations, draws));
    coverage.add(
        new double[] {inside(continuous, "0.16", "0.84"), inside(continuous, "0.025", "0.975")});
  }

  private static double[] misfits(Observations observations, Points points) {
    Prediction prediction = new Prediction(observations, points);
    return IntStream.range(0, points.count())
        .mapToDouble(
            point ->
                IntStream.range(0, observations.rows())
                    .mapToDouble(row -> Math.abs(prediction.residual(point, row)))
                    .sum())
        .toArray();
  }

  private void rank(long seed, String name, double[] truth, double[] draws) {
    UniformRandomProvider random = RandomStreams.of(seed, "ties of " + name);
    int count = draws.length / truth.length;
    for (int i = 0; i < truth.length; i++) {
      int below = 0;
      int tied = 0;
      for (int k = i; k < draws.length; k += truth.length) {
        below += draws[k] < truth[i] ? 1 : 0;
        tied += draws[k] == truth[i] ? 1 : 0;
      }
      double position = (below + random.nextDouble() * (tied + 1)) / (count + 1);
      ranks.computeIfAbsent(name + "[" + i + "]", key -> new int[BINS])[(int) (position * BINS)]++;
    }
  }

  private static double inside(List<Estimate> estimates, String lower, String upper) {
    int inside = 0;
    int all = 0;
    for (Estimate estimate : estimates) {
      for (int i = 0; i < estimate.labels().size(); i++, all++) {
        double truth = Objects.requireNonNull(Objects.requireNonNull(estimate.truth()).get(i));
        inside +=
            truth >= quantile(estimate, lower, i) && truth <= quantile(estimate, upper, i) ? 1 : 0;
      }
    }
    return (double) inside / all;
  }

  private static double quantile(Estimate estimate, String probability, int element) {
    return Objects.requireNonNull(
        Objects.requireNonNull(estimate.quantiles().get(probability)).get(element));
  }

  /** The least χ² p-value for uniform ranks, times the number of things ranked (Bonferroni). */
  double pValue() {
    double least = ranks.values().stream().mapToDouble(Calibration::uniformity).min().orElseThrow();
    return Math.min(1, least * ranks.size());
  }

  private static double uniformity(int[] counts) {
    double expected = Arrays.stream(counts).sum() / (double) BINS;
    double statistic =
        Arrays.stream(counts).mapToDouble(c -> Math.pow(c - expected, 2) / expected).sum();
    return ChiSquaredDistribution.of(BINS - 1).survivalProbability(statistic);
  }

  /** The ranks that are least uniform, by tenths. */
  String worstRanks() {
    var worst =
        ranks.entrySet().stream()
            .min(Map.Entry.comparingByValue(Comparator.comparingDouble(Calibration::uniformity)))
            .orElseThrow();
    return worst.getKey() + " " + Arrays.toString(worst.getValue());
  }

  /**
   * The mean coverage and its standard error over replicates.
   *
   * @param interval 0 for the 68% interval, 1 for the 95%
   */
  double[] coverage(int interval) {
    int n = coverage.size();
    double mean = coverage.stream().mapToDouble(c -> c[interval]).sum() / n;
    double squares = coverage.stream().mapToDouble(c -> Math.pow(c[interval] - mean, 2)).sum();
    return new double[] {mean, Math.sqrt(squares / (n - 1) / n)};
  }

  List<String> unconverged() {
    return unconverged;
  }
}
