package org.backwind.inference;

import java.util.Map;
import java.util.Objects;

/**
 * Joint draws of all of a model's variables.
 *
 * @param length the number of draws in each chain
 * @param values for each variable, its draws as chain × draw × element in C order
 */
public record Draws(int chains, int length, Map<String, double[]> values) {
  public int count() {
    return chains * length;
  }

  public double[] of(String variable) {
    return Objects.requireNonNull(values.get(variable), variable);
  }
}
