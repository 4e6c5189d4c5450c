package org.backwind.inference.query;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.backwind.inference.Posterior;
import org.backwind.inference.summary.Estimate;
import org.backwind.inference.summary.Finding;
import org.backwind.inference.summary.Marginals;
import org.backwind.model.Derived;
import org.backwind.model.JointQuery;
import org.backwind.model.ModelException;

/** Answers questions across jobs. Each answer is the same whatever else is asked with it. */
public final class JointQueries {
  /**
   * The noise, before and after it is tied, the jobs' values and the result, on and off the heap.
   */
  private static final int COPIES = 6;

  private JointQueries() {}

  /**
   * Answers each total and quantity of a query.
   *
   * @param posteriors in the order of the query's jobs
   * @throws ModelException if the correlation has no meaning for an expression, or it is too large
   */
  public static Answer answer(List<Posterior> posteriors, JointQuery query, long seed) {
    List<Marginals> jobs =
        posteriors.stream().map(posterior -> Marginals.of(posterior, seed)).toList();
    Map<String, Estimate> quantities = estimates(jobs, query, false, seed);
    Stream<Finding> unconverged =
        IntStream.range(0, jobs.size())
            .boxed()
            .flatMap(k -> Finding.unconverged(posteriors.get(k), query.jobs().get(k)));
    boolean design = jobs.stream().anyMatch(JointEstimate::design);
    return new Answer(
        jobs.stream().allMatch(job -> job.engine().equals("analytic")) ? "analytic" : "mcmc",
        Map.of(),
        estimates(jobs, query, true, seed),
        quantities,
        Stream.concat(unconverged, design ? Stream.empty() : Finding.undefined(quantities))
            .toList(),
        null);
  }

  private static Map<String, Estimate> estimates(
      List<Marginals> jobs, JointQuery query, boolean totals, long seed) {
    Map<String, Estimate> estimates = new LinkedHashMap<>();
    for (Derived subject : totals ? query.totals() : query.quantities()) {
      String pointer = ModelException.child(totals ? "/totals" : "/quantities", subject.name());
      boolean covariance = totals && subject.expression().size() <= Marginals.MOST_COVARYING;
      estimates.put(
          subject.name(),
          new JointEstimate(jobs, query, subject, covariance).estimate(pointer, seed));
    }
    return estimates;
  }

  /** Roughly, at the peak and beyond what the posteriors hold. */
  public static long memoryBytes(List<Posterior> posteriors, JointQuery query) {
    long sampled =
        query.inputs().stream()
            .mapToLong(
                input ->
                    Marginals.of(posteriors.get(input.job()), 0)
                        .sampleBytes(Queries.heldWidth(input.expression())))
            .max()
            .orElse(0);
    long width =
        Stream.concat(query.totals().stream(), query.quantities().stream())
                .mapToLong(subject -> Queries.heldWidth(subject.expression()))
                .max()
                .orElse(0)
            + query.inputs().stream().mapToLong(input -> input.expression().size()).sum();
    return COPIES * (sampled + Double.BYTES * width * JointEstimate.draws(width));
  }
}
