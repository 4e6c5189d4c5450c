package org.backwind;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import org.apache.commons.statistics.distribution.NormalDistribution;
import org.backwind.inference.Engines;
import org.backwind.inference.Monitor;
import org.backwind.inference.Posterior;
import org.backwind.inference.mcmc.SampledPosterior;
import org.backwind.inference.query.Answer;
import org.backwind.inference.query.Queries;
import org.backwind.inference.summary.Estimate;
import org.backwind.inference.summary.Summary;
import org.backwind.job.ArraySource;
import org.backwind.job.Job;
import org.backwind.job.JobLimits;
import org.backwind.job.QueryReader;
import org.backwind.job.TestJobs;
import org.backwind.job.array.Matrices;
import org.backwind.linalg.Workspace;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Runs docs/worked-examples.md, against closed forms or a plain random walk written here. */
class WorkedExamplesTest {
  private static final Path FOLDER = Path.of("examples", "conditions");
  private static final double[] PRIOR_MEANS = {2, 2.5, 3, 2};

  private final Workspace workspace = Workspace.open();

  private record Solved(Job job, Posterior posterior, Summary summary) {
    static Solved of(String name) {
      Job job = TestJobs.read(FOLDER.resolve(name));
      Engines.check(job.model(), job.engine(), job.sampling());
      Posterior posterior = Engines.solve(job.model(), job.engine(), job.sampling(), Monitor.NONE);
      Summary summary = Summary.of(posterior, job.sampling().seed(), Map.of());
      assertThat(summary.failures()).isEmpty();
      return new Solved(job, posterior, summary);
    }

    Estimate flux() {
      return summary.variables().get("flux");
    }

    Answer ask(String query) {
      return Queries.answer(
          posterior,
          QueryReader.read(TestJobs.json(query), job, ArraySource.NONE, JobLimits.DEFAULT),
          1);
    }

    /** The log likelihood of the values, as a function of what one term's matrix multiplies. */
    ToDoubleFunction<double[]> likelihood(int term, int from, int to) {
      var observations = job.model().observations();
      double[] h = Matrices.values(observations.terms().get(term).sensitivity());
      return x -> {
        double sum = 0;
        for (int row = from; row < to; row++) {
          double residual = observations.values()[row];
          for (int j = 0; j < x.length; j++) {
            residual -= h[row * x.length + j] * x[j];
          }
          double z = residual / observations.errors().sd()[row];
          sum -= z * z / 2;
        }
        return sum;
      };
    }
  }

  @AfterEach
  void freeMatrices() {
    workspace.close();
  }

  @Test
  void aKnownNationalTotal() {
    Solved solved = Solved.of("national-total.json");
    double[] draws = ((SampledPosterior) solved.posterior()).draws().of("flux");
    for (int at = 0; at < draws.length; at += 4) {
      assertThat(Arrays.stream(draws, at, at + 4).sum()).isCloseTo(9.5, within(1e-12));
    }
    var likelihood = solved.likelihood(0, 0, 120);
    UnaryOperator<double[]> flux = x -> new double[] {x[0], x[1], x[2], 9.5 - x[0] - x[1] - x[2]};
    assertAgrees(
        solved.flux(),
        walk(
            new double[] {2, 2, 4},
            0.2,
            x -> likelihood.applyAsDouble(flux.apply(x)) + towerPrior(flux.apply(x)),
            flux));
  }

  @Test
  void aDetectionLimit() {
    Solved solved = Solved.of("detection-limit.json");
    var likelihood = solved.likelihood(0, 0, 120);
    NormalDistribution noise = NormalDistribution.of(0, 1.5);
    assertAgrees(
        solved.flux(),
        walk(
            PRIOR_MEANS,
            0.18,
            x ->
                likelihood.applyAsDouble(x)
                    + towerPrior(x)
                    + Math.log(noise.cumulativeProbability(5 - 0.1 * x[2] - 4 * x[3])),
            x -> x));
  }

  /**
   * The reference walks in the two gases' fluxes and the log ratios, which the data hardly couple.
   */
  @Test
  void ethaneWithAnUncertainRatio() {
    Solved solved = Solved.of("ethane.json");
    var methane = solved.likelihood(0, 0, 300);
    var ethane = solved.likelihood(1, 300, 600);
    double[] ratioMeans = {0.05, 0.08};
    // x holds the methane, 40 times the ethane, and the log ratios.
    UnaryOperator<double[]> fossil =
        x -> {
          double[] values = new double[6];
          Arrays.setAll(values, j -> x[6 + j] / 40 / Math.exp(x[12 + j / 3]));
          return values;
        };
    ToDoubleFunction<double[]> density =
        x -> {
          double[] flux = fossil.apply(x);
          double sum =
              methane.applyAsDouble(Arrays.copyOf(x, 6))
                  + ethane.applyAsDouble(Arrays.stream(x, 6, 12).map(e -> e / 40).toArray());
          for (int j = 0; j < 6; j++) {
            sum += lognormal(flux[j], 2, 1.5) + lognormal(x[j] - flux[j], 2, 1.5) - x[12 + j / 3];
          }
          for (int r = 0; r < 2; r++) {
            sum += lognormal(Math.exp(x[12 + r]), ratioMeans[r], 0.01) + x[12 + r];
          }
          return sum;
        };
    double[] start = {4, 4, 4.5, 3.3, 4, 4.5, 5.4, 1.8, 4.5, 2.9, 4.3, 12.6, -3, -2.4};
    assertAgrees(solved.summary().variables().get("fossil"), walk(start, 0.05, density, fossil));
  }

  @Test
  void shuttingALandfillLeavesItsNeighbourAloneAndLearningThatItIsZeroDoesNot() throws IOException {
    Solved open = Solved.of("landfill.json");
    List<Double> mean = open.flux().mean();
    Answer shut = open.ask(Files.readString(FOLDER.resolve("shut-landfill.json")));
    assertThat(shut.quantities().get("farms").mean().get(0)).isCloseTo(mean.get(1), within(1e-9));
    assertThat(shut.quantities().get("all").mean().get(0))
        .isCloseTo(mean.get(1) + mean.get(2) + mean.get(3), within(1e-9));

    double landfill = Math.pow(open.flux().sd().get(0), 2);
    double farms = Math.pow(open.flux().sd().get(1), 2);
    double both =
        Math.pow(
            open.ask("{quantities: {q: 'flux[0] + flux[1]'}}").quantities().get("q").sd().get(0),
            2);
    double moved = -(both - landfill - farms) / 2 / landfill * mean.get(0);
    Solved learnt = Solved.of("landfill-is-zero.json");
    assertThat(learnt.summary().engine()).isEqualTo("analytic");
    assertThat(learnt.flux().mean().get(1)).isCloseTo(mean.get(1) + moved, within(1e-9));
    assertThat(moved / mean.get(0)).isGreaterThan(0.9);
  }

  private static double towerPrior(double[] flux) {
    double sum = 0;
    for (int j = 0; j < flux.length; j++) {
      sum += lognormal(flux[j], PRIOR_MEANS[j], 1.5);
    }
    return sum;
  }

  /** Up to a constant, and NaN below zero, which the walk never accepts. */
  private static double lognormal(double x, double mean, double sd) {
    double variance = Math.log1p(sd * sd / mean / mean);
    return -Math.log(x) - Math.pow(Math.log(x / mean) + variance / 2, 2) / (2 * variance);
  }

  /** The means of a function over successive batches of a random walk, after a first one. */
  private static double[][] walk(
      double[] start,
      double step,
      ToDoubleFunction<double[]> logDensity,
      UnaryOperator<double[]> output) {
    int batches = 30;
    int length = 6000;
    Random random = new Random(1);
    double[][] means = new double[batches + 1][output.apply(start).length];
    double[] x = start;
    double current = logDensity.applyAsDouble(x);
    for (int k = 0; k < means.length * length; k++) {
      double[] proposal = Arrays.stream(x).map(v -> v + step * random.nextGaussian()).toArray();
      double proposed = logDensity.applyAsDouble(proposal);
      if (Math.log(random.nextDouble()) < proposed - current) {
        x = proposal;
        current = proposed;
      }
      double[] values = output.apply(x);
      for (int j = 0; j < values.length; j++) {
        means[k / length][j] += values[j] / length;
      }
    }
    return Arrays.copyOfRange(means, 1, means.length);
  }

  private static void assertAgrees(Estimate estimate, double[][] batches) {
    for (int j = 0; j < batches[0].length; j++) {
      int element = j;
      double[] means = Arrays.stream(batches).mapToDouble(batch -> batch[element]).toArray();
      double mean = Arrays.stream(means).average().orElseThrow();
      double squares = Arrays.stream(means).map(m -> (m - mean) * (m - mean)).sum();
      double error =
          Math.hypot(
              Math.sqrt(squares / means.length / (means.length - 1)), estimate.mcse().get(j));
      assertThat(error).isLessThan(0.1 * estimate.sd().get(j));
      assertThat(estimate.mean().get(j)).isCloseTo(mean, within(4 * error));
    }
  }
}
