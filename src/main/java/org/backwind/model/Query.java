package org.backwind.model;

import java.util.List;
import org.backwind.model.expression.Expression;

/** Questions for a finished job. The expressions refer to its model's variables alone. */
public record Query(
    List<Derived> totals, List<Derived> quantities, List<Intervention> interventions) {

  /**
   * Sets some elements of a variable. No two interventions share an element.
   *
   * @param value one for each position, or a single one; it uses the variables as they were before
   *     any intervention, so that {@code flux / 2} halves a flux
   */
  public record Intervention(String pointer, String variable, int[] positions, Expression value) {}
}
