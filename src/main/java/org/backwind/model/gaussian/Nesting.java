package org.backwind.model.gaussian;

import org.backwind.linalg.SparseMatrix;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;

/** Prior means that depend on other variables. */
public final class Nesting {
  private Nesting() {}

  /** The prior mean of each element of a normal variable; zeros for a flat one. */
  public static Expression mean(Variable variable) {
    boolean flat = variable.prior().family() == Family.FLAT;
    return Expressions.repeat(
        flat ? Expressions.constant(0) : variable.prior().parameters().get(0), variable.size());
  }

  /**
   * Solves x = means(x) + e for x as a function of e. With M the slope of the means, its slope is
   * (I − M)⁻¹ = I + M + M² + …, which ends at the depth of the hierarchy, since that has no cycles.
   */
  public static Affine state(Affine means) {
    SparseMatrix nesting = means.slope();
    int size = nesting.rows();
    SparseMatrix transfer = Affine.part(0, size, size).slope();
    for (SparseMatrix power = nesting; power.entries() > 0; power = power.times(nesting)) {
      SparseMatrix sum = transfer;
      SparseMatrix term = power;
      transfer =
          SparseMatrix.ofRows(
              size,
              size,
              (row, i) -> {
                row.add(1, sum, i);
                row.add(1, term, i);
              });
    }
    return new Affine(transfer.times(means.constant()), transfer);
  }
}
