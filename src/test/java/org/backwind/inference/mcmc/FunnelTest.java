package org.backwind.inference.mcmc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.backwind.inference.mcmc.Sampled.normal;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.backwind.job.TestJobs;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.Model;
import org.backwind.model.Sampling;
import org.backwind.model.density.ErrorScale;
import org.backwind.model.density.JointDensity;
import org.backwind.model.density.Likelihood;
import org.backwind.model.density.Space;
import org.backwind.model.density.Tuning;
import org.junit.jupiter.api.Test;

/** Inferred errors where the state can fit every row. */
class FunnelTest {
  private static final int ROWS = 80;
  private static final double SD = 0.03;
  private static final double LOG_SD = 0.3;
  private static final double[] VALUES =
      new Random(4).doubles(ROWS).map(u -> 0.6 + 0.9 * u).toArray();
  private static final String SIGMA =
      "sigma: {distribution: 'uniform', lower: 0.01, upper: 0.15, per: ['site']}";

  /** Without the funnel these jobs take about 100,000 transitions. */
  private static final int FEW_TRANSITIONS = 20_000;

  /** Each row sees one flux of its own, and the rows alternate between two sites. */
  private static Model model(int rows, String prior, String observations, String modelError) {
    List<List<Integer>> identity =
        IntStream.range(0, rows)
            .mapToObj(i -> IntStream.range(0, rows).mapToObj(j -> i == j ? 1 : 0).toList())
            .toList();
    return TestJobs.read(
            """
            {priors: {flux: {distribution: 'lognormal', logMean: 0, logSd: %s}, %s},
             sensitivity: {flux: %s}, observations: {values: %s, sd: %s, site: %s %s} %s}"""
                .formatted(
                    LOG_SD,
                    prior,
                    identity,
                    Arrays.toString(Arrays.copyOf(VALUES, rows)),
                    SD,
                    IntStream.range(0, rows).mapToObj(i -> i % 2 == 0 ? "'a'" : "'b'").toList(),
                    observations,
                    modelError))
        .model();
  }

  /** The posterior mean of a uniform parameter of some rows' errors, by quadrature. */
  private static double mean(int[] rows, DoubleUnaryOperator sd, double lower, double upper) {
    double mass = 0;
    double sum = 0;
    for (int cell = 0; cell < 200; cell++) {
      double parameter = lower + (cell + 0.5) * (upper - lower) / 200;
      double weight = 1;
      for (int row : rows) {
        weight *= evidence(VALUES[row], sd.applyAsDouble(parameter));
      }
      mass += weight;
      sum += weight * parameter;
    }
    return sum / mass;
  }

  private static double evidence(double value, double sd) {
    return IntStream.range(-1000, 1000)
        .mapToDouble(k -> normal(k / 500.0, 0, LOG_SD) * normal(value, Math.exp(k / 500.0), sd))
        .average()
        .orElseThrow();
  }

  private static Sampled sampleQuickly(Model model) {
    Sampled sampled = Sampled.of(model, new Sampling(7, 2000, 600, null));
    assertThat(sampled.posterior().report().transitions()).isLessThan(FEW_TRANSITIONS);
    return sampled;
  }

  @Test
  void infersEachSitesModelError() {
    double[] expected = new double[2];
    Arrays.setAll(
        expected,
        site -> {
          int[] rows = IntStream.range(0, ROWS).filter(i -> i % 2 == site).toArray();
          return mean(rows, sigma -> Math.hypot(SD, sigma), 0.01, 0.15);
        });
    sampleQuickly(model(ROWS, SIGMA, "", ", modelError: {sd: 'sigma'}")).hasMean("sigma", expected);
  }

  @Test
  void infersTheWeight() {
    String prior = "w: {distribution: 'uniform', lower: 0.05, upper: 1}";
    sampleQuickly(model(ROWS, prior, ", weight: 'w'", ""))
        .hasMean("w", mean(IntStream.range(0, ROWS).toArray(), w -> SD / Math.sqrt(w), 0.05, 1));
  }

  /** With a prediction that depends on σ too, as it does if σ is also a parent. */
  @Test
  void itsChartMatchesFiniteDifferences() {
    Workspace.run(
        () -> {
          Model model = model(6, SIGMA, "", ", modelError: {sd: 'sigma'}");
          JointDensity density =
              new JointDensity(new Space(model), Likelihood.of(model), Tuning.NONE);
          int n = density.dimension();
          Randomness random = new Randomness(2);
          List<double[]> centre = List.of(new double[n]);
          Curvature curvature = new Curvature(density);
          Funnel funnel =
              Funnels.along(
                  Matrix.of(6, n, Arrays.stream(random.normals(6 * n)).map(z -> 3 * z).toArray()),
                  ErrorScale.of(
                      density, density.likelihood(), new Probe(density).meanInputs(centre)),
                  random.normals(n),
                  curvature.at(centre, new BitSet()));
          check(funnel.chart(1), random.normals(n), random.normals(n), random.normals(n));
        });
  }

  private static void check(Chart chart, double[] start, double[] far, double[] gradient) {
    int n = start.length;
    assertThat(moved(chart, start, new double[n])).containsExactly(start, within(1e-12));

    double[] end = moved(chart, start, far);
    double expansion = chart.expansion(0);
    double[] pulled = chart.pullBack(new double[][] {gradient})[0].clone();
    assertThat(Math.abs(expansion)).isGreaterThan(0.1);
    assertThat(moved(chart, end, Vectors.difference(new double[n], far)))
        .containsExactly(start, within(1e-12));

    double[] byExpansion = new double[n];
    Matrix there = jacobian(chart, start, far, byExpansion);
    Matrix here = jacobian(chart, start, new double[n], new double[n]);
    assertThat(expansion).isCloseTo(logDeterminant(there) - logDeterminant(here), within(1e-6));
    for (int i = 0; i < n; i++) {
      double expected = Vectors.dot(there.getRow(i), gradient) + byExpansion[i];
      assertThat(pulled[i]).isCloseTo(expected, within(1e-6));
    }
  }

  private static double[] moved(Chart chart, double[] start, double[] step) {
    double[][] position = {start.clone()};
    chart.enter(position);
    chart.drift(1, new double[][] {step}, position, true);
    return position[0];
  }

  /** A row for each of the chart's coordinates, by central differences. */
  private static Matrix jacobian(Chart chart, double[] start, double[] step, double[] byExpansion) {
    double h = 1e-5;
    Matrix rows = Matrix.zeros(step.length, step.length);
    for (int i = 0; i < step.length; i++) {
      double[] change = new double[step.length];
      for (int sign : new int[] {-1, 1}) {
        double[] nearby = step.clone();
        nearby[i] += sign * h;
        Vectors.addScaled(sign / (2 * h), moved(chart, start, nearby), change);
        byExpansion[i] += sign / (2 * h) * chart.expansion(0);
      }
      rows.putRow(i, change);
    }
    return rows;
  }

  private static double logDeterminant(Matrix square) {
    Matrix gram = Tiled.symmetricProduct(square, square);
    assertThat(Cholesky.factor(gram)).isTrue();
    return Cholesky.logDeterminant(gram) / 2;
  }
}
