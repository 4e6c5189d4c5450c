package org.backwind.inference.query;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.backwind.inference.Posterior;
import org.backwind.inference.summary.Estimate;
import org.backwind.inference.summary.Finding;
import org.backwind.inference.summary.Marginals;
import org.backwind.model.Derived;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.ModelException;
import org.backwind.model.Observations;
import org.backwind.model.Query;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;
import org.backwind.model.expression.Product;

/** Answers questions about one job. */
public final class Queries {
  /** An expression's draws, its prior's, and their sorted or centred copies. */
  private static final int COPIES = 4;

  private Queries() {}

  /**
   * Under an intervention the answer also holds the job's own totals and quantities.
   *
   * @throws ModelException for an intervention with no single meaning
   */
  public static Answer answer(Posterior posterior, Query query, long seed) {
    Model model = posterior.model();
    Marginals marginals = Marginals.of(posterior, seed);
    Counterfactual world = new Counterfactual(model, query.interventions());
    boolean intervenes = !query.interventions().isEmpty();
    List<Derived> variables =
        model.variables().stream()
            .filter(v -> world.changes(v.reference()))
            .map(Marginals::subject)
            .toList();
    Map<String, Estimate> quantities =
        marginals.estimates(world.of(join(intervenes, model.quantities(), query.quantities())));
    Observations observations = model.observations();
    boolean design = observations != null && observations.design();
    return new Answer(
        marginals.engine(),
        marginals.estimates(world.of(variables)),
        marginals.totals(world.of(join(intervenes, model.totals(), query.totals()))),
        quantities,
        Stream.concat(
                Finding.unconverged(posterior, "The job"),
                design ? Stream.empty() : Finding.undefined(quantities))
            .toList(),
        intervenes && observations != null
            ? new SiteResponse(marginals, observations, world).measure()
            : null);
  }

  private static List<Derived> join(boolean both, List<Derived> ofJob, List<Derived> ofQuery) {
    return both ? Stream.concat(ofJob.stream(), ofQuery.stream()).toList() : ofQuery;
  }

  /** Roughly, at the peak and beyond what the posterior holds. */
  public static long memoryBytes(Posterior posterior, Query query) {
    Marginals marginals = Marginals.of(posterior, 0);
    long width =
        query.interventions().isEmpty() ? 1 : Layout.of(posterior.model().variables()).size();
    for (Derived subject : join(true, query.totals(), query.quantities())) {
      width = Math.max(width, heldWidth(subject.expression()));
    }
    return COPIES * marginals.sampleBytes(width)
        + (query.interventions().isEmpty() ? 0 : SiteResponse.memoryBytes(posterior.model()));
  }

  /** The values that are held for each draw: the result's, and those in and out of each product. */
  static long heldWidth(Expression expression) {
    return expression.size()
        + Expressions.nodes(List.of(expression)).stream()
            .filter(Product.class::isInstance)
            .mapToLong(node -> node.size() + node.arguments().get(0).size())
            .sum();
  }
}
