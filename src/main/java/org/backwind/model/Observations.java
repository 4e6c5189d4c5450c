package org.backwind.model;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.backwind.linalg.MatrixSource;
import org.backwind.model.expression.Expression;
import org.jspecify.annotations.Nullable;

/**
 * {@code values = Σ sensitivity · (source − origin) + offset + error}.
 *
 * @param values NaN where missing, and throughout a network design
 * @param use false for a row that is predicted and scored but not fitted
 * @param design whether the job has no values and asks for uncertainties only
 * @param offset the background, or the prior's modelled values if the terms have an origin
 */
public record Observations(
    List<Term> terms,
    double[] values,
    boolean[] use,
    boolean design,
    PerRow offset,
    ErrorModel errors,
    Labels labels) {

  /**
   * One block of the sensitivity matrix.
   *
   * @param name its key in the job
   * @param source the variable or quantity that it multiplies
   * @param origin the source's prior mean in a job with {@code priorModelled}, else null for zero
   */
  public record Term(
      String name, Expression source, MatrixSource sensitivity, double @Nullable [] origin) {}

  /** What the rows are, where the job says. Times are in seconds since 1970-01-01 UTC. */
  public record Labels(String @Nullable [] site, double @Nullable [] time, @Nullable String units) {
    public static final Labels NONE = new Labels(null, null, null);
  }

  public int rows() {
    return values.length;
  }

  /** The rows that carry information, in ascending order. */
  public int[] fittedRows() {
    return IntStream.range(0, rows())
        .filter(i -> use[i] && (design || !Double.isNaN(values[i])))
        .filter(i -> errors.sd()[i] != Double.POSITIVE_INFINITY)
        .toArray();
  }

  Observations map(UnaryOperator<Expression> rewrite) {
    List<Term> rewritten =
        terms.stream()
            .map(t -> new Term(t.name, rewrite.apply(t.source), t.sensitivity, t.origin))
            .toList();
    return new Observations(
        rewritten, values, use, design, offset.map(rewrite), errors.map(rewrite), labels);
  }
}
