package org.backwind.model;

import java.util.List;
import org.backwind.model.expression.Expression;

/**
 * Questions across finished jobs. The totals and quantities refer to the inputs, by name.
 *
 * @param jobs the caller's name for each job
 * @param correlation between the errors of each pair of jobs, in the order of {@code jobs}
 */
public record JointQuery(
    List<String> jobs,
    double[][] correlation,
    List<Input> inputs,
    List<Derived> totals,
    List<Derived> quantities) {

  /**
   * A variable, total or quantity of one job that the query uses.
   *
   * @param name such as {@code jan.UK}
   * @param job its job's position in the query
   * @param member its name within the job, such as {@code UK}
   * @param expression over that job's variables
   */
  public record Input(String name, int job, String member, Expression expression) {}
}
