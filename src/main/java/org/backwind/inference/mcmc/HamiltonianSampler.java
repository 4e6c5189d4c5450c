package org.backwind.inference.mcmc;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Vectors;
import org.backwind.model.density.JointDensity;
import org.jspecify.annotations.Nullable;

/** Hamiltonian Monte Carlo with jumps between trajectories, and the tuning of both. */
final class HamiltonianSampler implements Sampler {
  /** The transitions of warm-up: to reach the posterior, to measure it, and to tune the step. */
  private static final int FIRST_WINDOW = 5;

  private static final int MIDDLE_WINDOW = 14;
  private static final int LAST_WINDOW = 8;
  private static final int MOST_MIDDLE_WINDOWS = 5;
  private static final int MOST_STEPS = 128;
  private static final double LONGEST_STEP = Math.PI / 2;

  /** Below this share of the usual step, rejections may have some other cause than the step. */
  private static final double SUSPECT = 0.4;

  /** A coordinate is slow if successive draws correlate by more than one less this. */
  private static final double BRISK = 0.6;

  private static final int MOST_AXES = 8;
  private static final double GOLDEN = (Math.sqrt(5) - 1) / 2;

  private final Randomness random;
  private final double[] jitter = new double[Ensemble.MOST_GROUPS];

  /**
   * The range of the trajectories' lengths over their mean. A narrow one decorrelates the tails
   * best, but gave more divergences where conditions bend the posterior.
   */
  private final double lengthRange;

  private final ModeJumps jumps = new ModeJumps();
  private final boolean jumping;
  private List<Mode> modes;
  private JointDensity density;
  private Curvature curvature;
  private Ensemble ensemble;
  private List<Hamiltonian> kernels = List.of();
  private Metric metric;
  private @Nullable Funnel funnel;
  private List<AxisJumps.Axis> axes = List.of();
  private double targetAcceptance = 0.85;
  private double stepSize;
  private Caution caution = new Caution();

  /**
   * The mean length of a trajectory in whitened units. A quarter period, π/2, decorrelates a
   * normal.
   */
  private double duration = 1.7;

  private boolean hitsWalls;
  private boolean retuned;
  private long retiredGradients;

  HamiltonianSampler(Start start, Randomness random) {
    this.random = random;
    lengthRange = start.density().space().model().conditions().isEmpty() ? 0.5 : 1;
    modes = start.modes();
    // Jumps among some of the modes would hide from R-hat that the others are never visited.
    jumping = modes.size() > 1 && start.complete();
    enter(start.density(), Scatter.about(start.density(), modes, random));
    stepSize = usualStep();
  }

  private double usualStep() {
    return Math.pow(density.dimension(), -0.25);
  }

  /** Puts the chains on a density. */
  private void enter(JointDensity smoothed, List<double[]> positions) {
    density = smoothed;
    curvature = new Curvature(smoothed);
    ensemble = new Ensemble(smoothed.whole(), positions, random);
    metric = structuralMetric(positions);
    prepareKernels();
    axes = List.of();
    if (smoothed.space().singular()) {
      aim(
          metric.variances(),
          IntStream.range(0, smoothed.dimension()).filter(smoothed::conditioned).boxed().toList());
    }
  }

  private void prepareKernels() {
    kernels =
        IntStream.range(0, ensemble.groups())
            .mapToObj(ensemble::group)
            .map(chains -> new Hamiltonian(chains, metric, chart(chains)))
            .toList();
  }

  private Chart chart(Chains chains) {
    return funnel == null ? Chart.PLAIN : funnel.chart(chains.count());
  }

  @Override
  public Ensemble ensemble() {
    return ensemble;
  }

  @Override
  public Tally transition(int group) {
    Tally tally = transition(group, stepSize * caution.factor(group), true, false);
    caution.update(group, tally);
    return tally;
  }

  private Tally transition(int group, double step, boolean retry, boolean probe) {
    Chains chains = ensemble.group(group);
    // Jittering the length breaks up periodic orbits. Steps of the golden ratio spread it more
    // evenly than chance would, and give the groups equal work.
    jitter[group] = (jitter[group] + GOLDEN) % 1;
    double length = duration * (1 + lengthRange * (jitter[group] - 0.5));
    int steps = (int) Math.min(MOST_STEPS, Math.ceil(length / step));
    Tally tally =
        kernels.get(group).transition(Math.min(step, length / steps), steps, retry, probe);
    if (jumping) {
      tally.jumped = jumps.attempt(chains, modes);
    }
    AxisJumps.along(
        chains, axes, Math.min(2 * axes.size(), Math.max(2, (int) (duration / step / 3))));
    return tally;
  }

  @Override
  public void warmUp(Clock clock) {
    if (clock.expired()) {
      return;
    }
    clock.report("warming up", 0.1, Double.NaN);
    Trace trace = window(FIRST_WINDOW, 1, false, clock);
    if (density.follows()) {
      recentre();
    } else if (!clock.expired()) {
      refresh(trace, null);
    }
    clock.report("warming up", 0.15, Double.NaN);
    measure(clock);
    clock.report("warming up", 0.25, Double.NaN);
    trace = window(LAST_WINDOW, 0, true, clock);
    if (!clock.expired()) {
      quicken(mobility(trace.withinModes(modes)));
    }
  }

  /** Chains find their way along a funnel only once they have it, and it must then be refitted. */
  private void measure(Clock clock) {
    for (int round = 0; round < MOST_MIDDLE_WINDOWS; round++) {
      Trace trace = window(MIDDLE_WINDOW, 2, true, clock);
      if (clock.expired()) {
        return;
      }
      boolean settled = funnel != null && funnel.suits(trace.positions());
      refresh(trace, trace.withinModes(modes));
      if (funnel == null || settled) {
        return;
      }
    }
  }

  @Override
  public void retune(boolean diverged, int length, Clock clock) {
    retuned = true;
    if (diverged) {
      targetAcceptance = 1 - (1 - targetAcceptance) / 2.5;
    }
    if (density.follows()) {
      recentre();
    }
    int transitions = Math.max(30, length / 2);
    Trace trace = window(transitions, transitions / 3, true, clock);
    if (!clock.expired()) {
      Trace within = trace.withinModes(modes);
      refresh(trace, within);
      double[] mobility = mobility(within);
      quicken(mobility);
      aim(
          Vectors.variances(trace.positions()),
          IntStream.range(0, mobility.length)
              .filter(
                  i ->
                      !(mobility[i] > BRISK / 2)
                          || (density.space().singular() && density.conditioned(i)))
              .boxed()
              .sorted(Comparator.comparingDouble(i -> mobility[i]))
              .limit(MOST_AXES)
              .toList());
      window(3 * LAST_WINDOW, 0, true, clock);
    }
  }

  /**
   * Moves the chains while each group tunes its own step size, so that neither waits for the other.
   *
   * @param settling the first transitions, which the trace leaves out
   */
  private Trace window(int length, int settling, boolean retry, Clock clock) {
    if (!clock.expired()) {
      ensemble.approximate(metric, retuned);
    }
    Trace trace = new Trace(length, settling, density.dimension());
    List<StepSize> steps =
        Stream.generate(
                () -> new StepSize(stepSize, targetAcceptance, Math.min(duration, LONGEST_STEP)))
            .limit(ensemble.groups())
            .toList();
    Parallel.forEach(
        ensemble.groups(),
        group -> {
          for (int i = 0; i < length && !clock.expired(); i++) {
            double step = steps.get(group).value();
            Tally tally = transition(group, step, retry, step < SUSPECT * usualStep());
            steps.get(group).update(tally);
            trace.record(i, group, ensemble.group(group), tally);
          }
        });
    stepSize =
        Math.exp(
            steps.stream().mapToDouble(step -> Math.log(step.settled())).average().orElseThrow());
    caution = new Caution();
    jumps.tune();
    hitsWalls = trace.walledShare() > 0.2;
    if (trace.walledShare() > 0.6) {
      duration /= 2;
    }
    return trace;
  }

  /**
   * @param spread draws that correct the metric; null until the chains have reached the posterior
   */
  private void refresh(Trace trace, @Nullable Trace spread) {
    metric.close();
    kernels = List.of();
    boolean funnelled = funnel != null;
    dropFunnel();
    List<double[]> points = trace.sample(4 * Ensemble.CHAINS);
    metric = structuralMetric(points);
    if (spread != null) {
      funnel = modes.size() == 1 ? Funnels.fit(density, metric, trace, points, funnelled) : null;
      metric = Adaptation.correct(metric, spread, density.noise());
    }
    prepareKernels();
  }

  private void dropFunnel() {
    if (funnel != null) {
      funnel.close();
      funnel = null;
    }
  }

  /** With several modes, the mean of their precisions, which is stiff enough for each. */
  private Metric structuralMetric(List<double[]> points) {
    if (modes.size() == 1) {
      return curvature.at(points, new BitSet());
    }
    int[] nearest = Mode.nearest(modes, points.toArray(double[][]::new)).mode();
    Map<Integer, List<double[]>> byMode = new TreeMap<>();
    for (int i = 0; i < nearest.length; i++) {
      byMode.computeIfAbsent(nearest[i], mode -> new ArrayList<>()).add(points.get(i));
    }
    return DenseMetric.mean(
        byMode.values().stream().map(own -> curvature.at(own, new BitSet())).toList());
  }

  /**
   * A funnel's scales count as mobile: they move as fast as fresh momenta heat or cool the
   * residuals, which neither longer trajectories nor jumps would hurry. So do parents that are
   * followed, since the children would only swing back.
   */
  private double[] mobility(Trace trace) {
    double[] mobility = trace.mobility();
    if (funnel != null) {
      funnel.scales().forEach(scale -> mobility[scale.coordinate()] = 1);
    }
    if (density.follows()) {
      BitSet followed = density.parents(true);
      followed.andNot(density.parents(false));
      followed.stream().forEach(parent -> mobility[parent] = 1);
    }
    return mobility;
  }

  /** A slow coordinate diffuses, so its mobility grows as the square of a trajectory's length. */
  private void quicken(double[] mobility) {
    double least = Arrays.stream(mobility).filter(Double::isFinite).min().orElse(BRISK);
    if (least < BRISK && !hitsWalls && stepSize * MOST_STEPS > duration) {
      duration *= Math.min(2, Math.sqrt(BRISK / least));
    }
  }

  private void aim(double[] variances, List<Integer> coordinates) {
    axes =
        coordinates.stream()
            .filter(i -> variances[i] > 0)
            .map(i -> new AxisJumps.Axis(i, Math.sqrt(variances[i])))
            .toList();
  }

  private void recentre() {
    JointDensity centred = Centring.about(density, ensemble.positions());
    if (modes.size() > 1) {
      Curvature own = new Curvature(centred);
      List<double[]> moved =
          Points.move(density, centred, modes.stream().map(Mode::position).toList());
      List<Mode> before = modes;
      modes =
          IntStream.range(0, moved.size())
              .mapToObj(
                  k ->
                      new Mode(
                          moved.get(k),
                          before.get(k).logDensity(),
                          own.exactlyAt(moved.get(k), new BitSet())))
              .toList();
    }
    retiredGradients = gradients();
    metric.close();
    dropFunnel();
    enter(centred, Points.move(density, centred, ensemble.positions()));
  }

  @Override
  public long gradients() {
    return retiredGradients + ensemble.gradients();
  }
}
