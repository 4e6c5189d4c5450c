package org.backwind.model.gaussian;

import org.backwind.linalg.SparseMatrix;

/** Prior means that depend on other variables. */
public final class Nesting {
  private Nesting() {}

  /**
   * T = (I − M)⁻¹ = I + M·(I + M·(…)), where M is the slope of the prior means. The series ends at the
   * depth of the hierarchy, since it has no cycles.
   */
  public static SparseMatrix transfer(SparseMatrix nesting) {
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
    return transfer;
  }
}
