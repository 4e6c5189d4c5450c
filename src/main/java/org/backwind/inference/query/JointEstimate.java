package org.backwind.inference.query;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.backwind.inference.diagnostics.Convergence;
import org.backwind.inference.query.JointTerms.Side;
import org.backwind.inference.summary.Estimate;
import org.backwind.inference.summary.Marginals;
import org.backwind.inference.summary.Moments;
import org.backwind.inference.summary.NormalVector;
import org.backwind.model.Derived;
import org.backwind.model.JointQuery;
import org.backwind.model.Layout;
import org.backwind.model.ModelException;
import org.backwind.model.Observations;
import org.backwind.model.Prior;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.gaussian.Affine;
import org.backwind.model.simulation.Points;
import org.backwind.model.simulation.RandomStreams;

/**
 * One total or quantity across jobs. Each slot has a standard normal noise in each job, and those
 * of one slot correlate as stated. The jobs' own draws are never paired by position, so that a
 * shared seed cannot correlate them.
 */
final class JointEstimate {
  private static final int USUAL_VALUES = 1 << 21;
  private static final int MOST_DRAWS = 1 << 16;
  private static final int LEAST_DRAWS = 1000;

  /** The elements, over all jobs, whose correlations within a job matter. */
  private static final int MOST_TOGETHER = 2800;

  private static final int MOST_APART = 16_000;

  private final List<Marginals> jobs;
  private final JointQuery query;
  private final Derived subject;
  private final JointTerms terms;
  private final List<Side> sides;
  private final boolean covariance;
  private final boolean together;

  /** Between the jobs that take part, row after row. */
  private final double[] correlation;

  /**
   * @param covariance whether the estimate is to hold the covariance of its elements
   */
  JointEstimate(List<Marginals> jobs, JointQuery query, Derived subject, boolean covariance) {
    this.jobs = jobs;
    this.query = query;
    this.subject = subject;
    this.covariance = covariance;
    terms =
        new JointTerms(jobs.stream().map(Marginals::model).toList(), query, subject.expression());
    sides = terms.sides();
    together = covariance || !terms.elementwise();
    int n = sides.size();
    correlation = new double[n * n];
    Arrays.setAll(
        correlation, k -> query.correlation()[sides.get(k / n).job()][sides.get(k % n).job()]);
  }

  Estimate estimate(String pointer, long seed) {
    check(pointer);
    int size = subject.expression().size();
    int width = Math.max(1, sides.size() * terms.slots());
    if (linear()) {
      return exact();
    }
    if (sides.stream().anyMatch(side -> design(jobs.get(side.job())))) {
      // Only a linear function has a spread that does not depend on the means.
      return Estimate.exact(subject, Moments.missing(size), Moments.missing(size));
    }
    int count = draws(Math.max(width, size));
    double[] noise = NormalVector.standard(count * width, RandomStreams.of(seed, "across jobs"));
    Map<String, double[]> values = values(noise, count, false);
    for (int s = 0; s < sides.size(); s++) {
      Side side = sides.get(s);
      Marginals job = jobs.get(side.job());
      if (untied(s) && !job.normal(side.expression())) {
        String name = side.reference().name();
        values.put(
            name, JobErrors.resampled(job, side.expression(), count, RandomStreams.of(seed, name)));
      }
    }
    double[] draws = new Points(count, values).evaluate(terms.outer());
    return Estimate.sampled(
            subject,
            Convergence.ofElements(draws, 1, count),
            Moments.missing(size),
            Estimate.Origin.RESAMPLED)
        .with(covariance ? Marginals.covariance(draws, size) : null, null, null);
  }

  /** Whether a job is a network design, which has no posterior means. */
  static boolean design(Marginals job) {
    Observations observations = job.model().observations();
    return observations != null && observations.design();
  }

  static int draws(long width) {
    return (int) Math.max(LEAST_DRAWS, Math.min(MOST_DRAWS, USUAL_VALUES / Math.max(1, width)));
  }

  private void check(String pointer) {
    int most = together ? MOST_TOGETHER : MOST_APART;
    long elements = (long) sides.size() * terms.slots();
    if (elements > most) {
      throw new ModelException(
          pointer,
          "this combines %d elements across jobs, and the limit is %d; sum within each job first"
              .formatted(elements, most));
    }
    for (int a = 0; a < sides.size(); a++) {
      for (int b = 0; b < a; b++) {
        if (correlation[a * sides.size() + b] != 0 && !sides.get(a).overlaps(sides.get(b))) {
          throw new ModelException(
              pointer,
              ("%s and %s have none of its terms in common, so their correlation has nothing to act"
                      + " on; use one term from each job, or give their totals the same names")
                  .formatted(
                      query.jobs().get(sides.get(b).job()), query.jobs().get(sides.get(a).job())));
        }
      }
    }
  }

  private boolean untied(int side) {
    int n = sides.size();
    return IntStream.range(0, n)
        .allMatch(other -> other == side || correlation[side * n + other] == 0);
  }

  private boolean linear() {
    List<Variable> unknowns =
        sides.stream()
            .map(
                s ->
                    new Variable(
                        s.reference().name(),
                        Prior.of(Family.FLAT),
                        Collections.nCopies(s.slots().length, ""),
                        null))
            .toList();
    return sides.stream().allMatch(side -> jobs.get(side.job()).normal(side.expression()))
        && Affine.of(terms.outer(), Layout.of(unknowns)) != null;
  }

  /**
   * The responses to each unit of noise give the spread. They are taken about zero, since a network
   * design has no means.
   */
  private Estimate exact() {
    int n = sides.size();
    int size = subject.expression().size();
    int width = n * terms.slots();
    int units = together ? width : n;
    double[] noise = new double[(units + 1) * width];
    Arrays.setAll(noise, k -> k % width % Math.max(1, units) == k / width ? 1 : 0);
    double[] responses =
        new Points(units + 1, values(noise, units + 1, true)).evaluate(terms.outer());
    double[] intercept = Arrays.copyOfRange(responses, units * size, responses.length);
    Arrays.setAll(responses, k -> responses[k] - intercept[k % size]);
    Map<String, double[]> means = new HashMap<>();
    for (Side side : sides) {
      means.put(side.reference().name(), jobs.get(side.job()).mean(side.expression()));
    }
    double[] mean = new Points(1, means).evaluate(terms.outer());
    double[] sd = new double[size];
    Arrays.setAll(sd, i -> Math.sqrt(productSum(responses, size, i, i)));
    double[] products =
        covariance
            ? IntStream.range(0, size * size)
                .mapToDouble(k -> productSum(responses, size, k / size, k % size))
                .toArray()
            : null;
    return Estimate.exact(subject, new Moments(mean, sd), Moments.missing(size))
        .with(products, null, null);
  }

  private static double productSum(double[] rows, int size, int i, int j) {
    double sum = 0;
    for (int at = 0; at < rows.length; at += size) {
      sum += rows[at + i] * rows[at + j];
    }
    return sum;
  }

  /** Each side's values, from independent noise that is laid out as point × slot × job. */
  private Map<String, double[]> values(double[] noise, int count, boolean centred) {
    int n = sides.size();
    Map<String, double[]> values = new HashMap<>();
    double[] tied = n == 0 ? noise : NormalVector.correlate(noise, correlation, n);
    for (int s = 0; s < n; s++) {
      Side side = sides.get(s);
      int[] slots = side.slots();
      int position = s;
      double[] own = new double[count * slots.length];
      Arrays.setAll(
          own,
          k -> tied[(k / slots.length * terms.slots() + slots[k % slots.length]) * n + position]);
      values.put(
          side.reference().name(),
          JobErrors.fromNoise(jobs.get(side.job()), side.expression(), own, together, centred));
    }
    return values;
  }
}
