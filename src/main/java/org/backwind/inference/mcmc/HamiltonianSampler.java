package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Vectors;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.density.Signals;
import org.jspecify.annotations.Nullable;

/** Hamiltonian Monte Carlo with jumps between trajectories, and the tuning of both. */
final class HamiltonianSampler implements Sampler {
  /** Transitions between refreshes of the metric. A last window tunes the step size alone. */
  private static final int[] WINDOWS =
      Arrays.stream(System.getProperty("windows", "6,10,18").split(","))
          .mapToInt(Integer::parseInt)
          .toArray();

  private static final int LAST_WINDOW = 12;
  private static final int MOST_STEPS = 256;

  /** How far single precision may move a whitened gradient, in root mean square. */
  private static final double GRADIENT_ERROR = 1e-2;

  static final boolean DEBUG = Boolean.getBoolean("debug");

  private final Randomness random;
  private final Map<String, double[]> pull;
  private final double[] stepSizes = new double[GROUPS];
  private JointDensity density;
  private Curvature curvature;
  private List<Mode> modes;
  private Chains[] groups;
  private Hamiltonian[] kernels;
  private Metric metric;
  private List<double[]> directions = List.of();
  private double targetAcceptance = Double.parseDouble(System.getProperty("accept", "0.8"));

  /** The mean length of a trajectory, in whitened units. */
  private double duration = Double.parseDouble(System.getProperty("duration", "2"));

  private long retiredEvaluations;

  HamiltonianSampler(Start start, Randomness random) {
    this.random = random;
    pull = start.pull();
    density = start.density();
    modes = start.modes();
    curvature = new Curvature(density);
    groups = Scatter.intoGroups(density, Scatter.about(density, modes, random), random);
    kernels = Arrays.stream(groups).map(Hamiltonian::new).toArray(Hamiltonian[]::new);
    metric = structuralMetric(positions());
    Arrays.fill(stepSizes, Math.pow(density.dimension(), -0.25));
  }

  @Override
  public Chains chains(int group) {
    return groups[group];
  }

  @Override
  public Tally transition(int group) {
    Chains chains = groups[group];
    // Jittering the length breaks up periodic orbits; jittering the step frees a chain from a stiff
    // spot.
    double length = duration * (0.5 + chains.random.uniform());
    double step = stepSizes[group] * (chains.random.uniform() < 0.1 ? 0.4 : 1);
    int steps = (int) Math.min(MOST_STEPS, Math.ceil(length / step));
    Tally tally = kernels[group].transition(metric, Math.min(step, length / steps), steps);
    if (modes.size() > 1) {
      Jumps.betweenModes(chains, modes);
    }
    Jumps.along(chains, directions);
    return tally;
  }

  @Override
  public void warmUp(Clock clock) {
    for (int w = 0; w < WINDOWS.length && !clock.expired(); w++) {
      clock.report("warming up", 0.1 + 0.2 * w / WINDOWS.length, Double.NaN);
      reparameterise();
      adapt(WINDOWS[w], w > 0, clock);
    }
    window(LAST_WINDOW, clock);
  }

  @Override
  public void retune(boolean diverged, int length, Clock clock) {
    if (diverged) {
      targetAcceptance = 1 - (1 - targetAcceptance) / 2.5;
    }
    int window = Math.max(30, length / 2);
    reparameterise();
    Trace trace = adapt(window, true, clock);
    if (trace != null && !diverged) {
      quicken(trace);
    }
    window(2 * LAST_WINDOW, clock);
  }

  /** Runs a window and refreshes the metric from it. Null if time ran out. */
  private @Nullable Trace adapt(int length, boolean settled, Clock clock) {
    approximate();
    Trace trace = window(length, clock);
    if (clock.expired()) {
      return null;
    }
    metric.close();
    metric = structuralMetric(trace.sample(4 * CHAINS));
    if (settled && modes.size() == 1) {
      metric = Adaptation.correct(metric, trace, density.space().walled());
    }
    return trace;
  }

  /** Moves the chains while each group steers its step size to the target acceptance. */
  private Trace window(int length, Clock clock) {
    Trace trace = new Trace(length, density.dimension());
    Tally[] tallies = {new Tally(), new Tally()};
    Parallel.forEach(
        GROUPS,
        group -> {
          double logSum = 0;
          for (int i = 0; i < length && !clock.expired(); i++) {
            Tally tally = transition(group);
            tallies[group].add(tally);
            if (tally.walled < tally.transitions) {
              // The rejection rate goes as about the square of the step.
              double miss = Math.min(2, (1 - tally.meanAcceptance()) / (1 - targetAcceptance) - 1);
              stepSizes[group] =
                  Math.min(duration, stepSizes[group] * Math.exp(-0.5 * miss / Math.sqrt(1.0 + i)));
              stepSizes[group] = Math.max(stepSizes[group], 1e-6);
            }
            logSum += i >= length / 2 ? Math.log(stepSizes[group]) : 0;
            trace.record(i, group, groups[group]);
          }
          if (!clock.expired()) {
            stepSizes[group] = Math.exp(logSum / (length - length / 2));
          }
        });
    Arrays.fill(
        stepSizes, Math.exp(Arrays.stream(stepSizes).map(Math::log).average().orElseThrow()));
    tallies[0].add(tallies[1]);
    if (tallies[0].walled > 0.6 * tallies[0].transitions) {
      duration /= 2;
    }
    if (DEBUG)
      System.err.printf(
          "  window %d: step %.3f dur %.2f acc %.2f div %d walled %d evals %d modes %d t %.3f%n",
          length,
          stepSizes[0],
          duration,
          tallies[0].meanAcceptance(),
          tallies[0].divergent,
          tallies[0].walled,
          evaluations(),
          modes.size(),
          3600 - clock.secondsLeft());
    return trace;
  }

  /** With several modes, the mean of their precisions, which is stiff enough for each. */
  private Metric structuralMetric(List<double[]> points) {
    Map<Integer, List<double[]>> byMode =
        points.stream()
            .collect(
                Collectors.groupingBy(
                    p -> modes.size() == 1 ? 0 : Mode.nearest(modes, p),
                    TreeMap::new,
                    Collectors.toList()));
    List<Metric> parts =
        byMode.values().stream().map(own -> curvature.at(own, new BitSet())).toList();
    if (parts.size() == 1 || !(parts.get(0) instanceof DenseMetric)) {
      return parts.get(0);
    }
    try (Matrix sum = Matrix.zeros(density.dimension(), density.dimension())) {
      for (Metric part : parts) {
        try (part;
            Matrix precision = ((DenseMetric) part).precision()) {
          Blas.axpy(1.0 / parts.size(), precision, sum);
        }
      }
      return DenseMetric.of(sum);
    }
  }

  /** Lengthens the trajectories, and aims jumps at the coordinates that move the least. */
  private void quicken(Trace trace) {
    double[] mobility = trace.mobility();
    double[] sd = Arrays.stream(Trace.variances(trace.positions())).map(Math::sqrt).toArray();
    List<Integer> slowest =
        IntStream.range(0, mobility.length)
            .filter(i -> mobility[i] < 0.3)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> mobility[i]))
            .limit(Integer.getInteger("hops", 4))
            .toList();
    List<double[]> aimed = new ArrayList<>();
    for (int i : slowest) {
      double[] direction = new double[sd.length];
      direction[i] = sd[i];
      aimed.add(direction);
      if (DEBUG)
        System.err.printf("    slow %s %.3f%n", density.space().continuous().name(i), mobility[i]);
    }
    directions = aimed;
    if (!slowest.isEmpty()) {
      duration =
          Math.min(
              duration * Double.parseDouble(System.getProperty("longer", "1.5")),
              MOST_STEPS * stepSizes[0]);
    }
  }

  /** Recentres the variables that follow their parents on where the chains now are. */
  private void reparameterise() {
    if (pull.isEmpty() || modes.size() > 1) {
      return;
    }
    List<Map<String, double[]>> values = Points.values(density, positions());
    Map<String, double[]> typical = new HashMap<>();
    for (String name : values.get(0).keySet()) {
      double[] median = values.get(0).get(name).clone();
      Arrays.setAll(
          median,
          i -> values.stream().mapToDouble(v -> v.get(name)[i]).sorted().toArray()[CHAINS / 3]);
      typical.put(name, median);
    }
    JointDensity retuned = density.retuned(density.tuning().recentred(typical, pull));
    List<double[]> moved = Points.move(density, retuned, positions());
    retiredEvaluations = evaluations();
    density = retuned;
    curvature = new Curvature(density);
    groups = Scatter.intoGroups(density, moved, random);
    kernels = Arrays.stream(groups).map(Hamiltonian::new).toArray(Hamiltonian[]::new);
    metric.close();
    metric = structuralMetric(moved);
    directions = List.of();
    approximated = false;
  }

  private boolean approximated;

  /** Takes gradients in single precision if they are accurate enough where the chains are. */
  private void approximate() {
    Likelihood likelihood = density.likelihood();
    if (approximated || likelihood == null) {
      return;
    }
    approximated = true;
    Signals copy = Signals.approximate(likelihood, curvature.meanInputs(positions()));
    double squaredError = 0;
    for (Chains chains : groups) {
      chains.evaluator.approximateWith(copy);
      chains.evaluator.evaluate(chains.position, null, chains.proposalGradient);
      for (int chain = 0; chain < chains.count(); chain++) {
        double[] error =
            Matrix.transformed(
                metric::pull,
                Vectors.difference(chains.proposalGradient[chain], chains.gradient[chain]));
        squaredError += Vectors.dot(error, error) / CHAINS;
      }
    }
    if (DEBUG) System.err.printf("  float error %.2g%n", Math.sqrt(squaredError));
    for (Chains chains : groups) {
      if (!(Math.sqrt(squaredError) < GRADIENT_ERROR)) {
        chains.evaluator.approximateWith(null);
      }
      chains.refresh();
    }
  }

  private List<double[]> positions() {
    return Arrays.stream(groups).flatMap(chains -> Arrays.stream(chains.position)).toList();
  }

  @Override
  public long evaluations() {
    return retiredEvaluations
        + Arrays.stream(groups).mapToLong(chains -> chains.evaluator.evaluations()).sum();
  }
}
