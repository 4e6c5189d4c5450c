package org.backwind.inference.mcmc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import org.backwind.inference.ExpressionDraws;
import org.backwind.inference.Monitor;
import org.backwind.inference.diagnostics.Convergence;
import org.backwind.job.Job;
import org.backwind.job.TestJobs;
import org.backwind.model.Model;
import org.backwind.model.Sampling;

/** A job's draws, with checks whose tolerance is the Monte Carlo standard error. */
record Sampled(SampledPosterior posterior) {
  static final double STANDARD_ERRORS = 4.5;

  static Sampled of(String json) {
    Job job = TestJobs.read(json);
    return of(job.model(), new Sampling(7, 2000, 600, job.sampling().metropolisSteps()));
  }

  static Sampled of(Model model, Sampling sampling) {
    SampledPosterior posterior = McmcEngine.solve(model, sampling, Monitor.NONE);
    assertThat(posterior.report().failures()).isEmpty();
    return new Sampled(posterior);
  }

  /** The draws of a variable or a quantity. */
  double[] draws(String name) {
    return posterior.model().quantities().stream()
        .filter(quantity -> quantity.name().equals(name))
        .findFirst()
        .map(quantity -> ExpressionDraws.of(quantity.expression(), posterior.draws()))
        .orElseGet(() -> posterior.draws().of(name));
  }

  Convergence.Statistics[] statistics(double[] values) {
    return Convergence.ofElements(values, posterior.draws().chains(), posterior.draws().length());
  }

  /** Checks the mean of the leading elements. */
  Sampled hasMean(String name, double... expected) {
    Convergence.Statistics[] statistics = statistics(draws(name));
    for (int i = 0; i < expected.length; i++) {
      assertThat(statistics[i].mean())
          .as("%s[%d]", name, i)
          .isCloseTo(expected[i], within(STANDARD_ERRORS * statistics[i].mcse()));
    }
    return this;
  }

  Sampled isAlways(String name, double expected) {
    assertThat(
            Arrays.stream(draws(name)).map(value -> Math.abs(value - expected)).max().orElseThrow())
        .as(name)
        .isLessThanOrEqualTo(1e-12 * Math.abs(expected));
    return this;
  }

  /** The mean of f under an unnormalised density, by the midpoint rule. */
  static double expectation(
      DoubleUnaryOperator f, DoubleUnaryOperator density, double from, double to) {
    int cells = 400_000;
    double mass = 0;
    double sum = 0;
    for (int k = 0; k < cells; k++) {
      double x = from + (k + 0.5) * (to - from) / cells;
      double weight = density.applyAsDouble(x);
      mass += weight;
      sum += weight * f.applyAsDouble(x);
    }
    return sum / mass;
  }

  static double normal(double x, double mean, double sd) {
    return Math.exp(-0.5 * (x - mean) * (x - mean) / (sd * sd)) / sd;
  }
}
