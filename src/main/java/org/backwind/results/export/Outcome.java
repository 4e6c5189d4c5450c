package org.backwind.results.export;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.regex.Pattern;
import org.backwind.arrays.DataArray;
import org.backwind.inference.Posterior;
import org.backwind.inference.summary.Marginals;
import org.backwind.inference.summary.Moments;
import org.backwind.inference.summary.PosteriorArrays;
import org.backwind.job.Job;
import org.backwind.job.grid.Grid;
import org.backwind.model.expression.Expression;
import tools.jackson.databind.JsonNode;

/** A finished job, from which exports are made. It belongs to one thread. */
final class Outcome {
  private final Job job;
  private final JsonNode result;
  private final Marginals marginals;
  private final PosteriorArrays arrays;
  private final Map<Expression, Moments> priors = new WeakHashMap<>();
  private final Map<Expression, Moments> posteriors = new WeakHashMap<>();

  /**
   * @param result the document that the API gives for it
   */
  Outcome(Job job, Posterior posterior, JsonNode result) {
    this.job = job;
    this.result = result;
    this.marginals = Marginals.of(posterior, job.sampling().seed());
    this.arrays = new PosteriorArrays(posterior, job.sampling().seed());
  }

  Job job() {
    return job;
  }

  JsonNode result() {
    return result;
  }

  Grid grid() {
    Grid grid = job.grid();
    if (grid == null) {
      throw new MissingInput("Maps and PARIS files need a grid in the job.");
    }
    return grid;
  }

  Moments prior(Expression expression) {
    return priors.computeIfAbsent(expression, marginals::prior);
  }

  Moments posterior(Expression expression) {
    return posteriors.computeIfAbsent(expression, marginals::posterior);
  }

  double[] covariance(Expression expression) {
    return marginals.covariance(expression);
  }

  /** The arrays whose names match a regular expression. */
  List<PosteriorArrays.Entry> entries(String names) {
    return arrays.names().stream()
        .filter(Pattern.compile(names).asMatchPredicate())
        .map(this::entry)
        .toList();
  }

  PosteriorArrays.Entry entry(String name) {
    return Objects.requireNonNull(arrays.find(name), name);
  }

  DataArray array(String name) {
    return entry(name).value();
  }
}
