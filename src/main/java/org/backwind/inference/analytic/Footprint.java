package org.backwind.inference.analytic;

import java.util.stream.Stream;
import org.backwind.linalg.Gram;
import org.backwind.linalg.SparseMatrix;
import org.backwind.model.Condition;
import org.backwind.model.Correlation;
import org.backwind.model.ErrorModel;
import org.backwind.model.Layout;
import org.backwind.model.Model;
import org.backwind.model.Observations;
import org.backwind.model.Variable;
import org.backwind.model.distribution.Family;
import org.backwind.model.gaussian.Affine;
import org.backwind.model.gaussian.Kronecker;

/** Estimates the memory of a solve from the sizes in a model, without reading its arrays. */
final class Footprint {
  /** Vectors, sparse indices and their copies, for each row and each unknown. */
  private static final double VALUES_PER_ELEMENT = 64;

  /** A sparse entry takes a value and a half, and up to three times that while it is collected. */
  private static final double VALUES_PER_ENTRY = 4;

  private Footprint() {}

  static double bytes(Model model) {
    Observations observations = model.observations();
    long n = model.variables().stream().mapToLong(Variable::size).sum();
    long flats =
        model.variables().stream()
            .filter(v -> v.prior().family() == Family.FLAT)
            .mapToLong(Variable::size)
            .sum();
    long fitted = observations == null ? 0 : observations.fittedRows().length;
    long exact = 0;
    long m = fitted;
    for (Condition condition : model.conditions()) {
      if (condition instanceof Condition.Exact equation) {
        exact += equation.difference().size();
      } else if (condition instanceof Condition.Noisy noisy) {
        m += Math.max(noisy.data().length, noisy.parameters().get(0).size());
      }
    }
    // Each total, quantity or exact condition is a dense row, in a few copies at once.
    double rows =
        exact
            + Stream.concat(model.totals().stream(), model.quantities().stream())
                .mapToInt(derived -> Math.min(256, derived.expression().size()))
                .max()
                .orElse(0);
    boolean inStateSpace = Solver.Space.cheaper(m, n, flats) == Solver.Space.STATE;
    Layout layout = Layout.of(model.variables());
    boolean drawn =
        model.quantities().stream().anyMatch(q -> Affine.of(q.expression(), layout) == null);
    double values =
        VALUES_PER_ELEMENT * (m + n)
            + 4 * rows * (n + rows)
            + correlations(model, inStateSpace || drawn);
    if (observations != null) {
      values += observations.errors().covariance() == null ? 0 : 3.0 * fitted * fitted;
      values +=
          observations.terms().stream()
              .mapToDouble(
                  t ->
                      t.sensitivity() instanceof SparseMatrix s
                          ? 1.5 * s.entries()
                          : VALUES_PER_ENTRY * Term.sparseEntries(t.sensitivity()))
              .sum();
    }
    if (inStateSpace) {
      return Double.BYTES * (values + stateSpace(model, n, fitted));
    }
    double tiles = Math.min(2.0 * m * n, (double) Band.MOST_BYTES / Double.BYTES);
    if (observations != null) {
      // A band is seldom more than twice the entries that it covers, and is held twice.
      tiles =
          Math.min(
              tiles,
              4
                      * observations.terms().stream()
                          .mapToDouble(t -> Term.entries(t.sensitivity()))
                          .sum()
                  + 4.0 * n * (m - fitted));
    }
    double rescue = n <= Solver.MOST_RESCUED ? stateSpace(model, n, fitted) : 0;
    return Double.BYTES
        * (values + Math.max(rescue, 3.5 * m * m + tiles + 2.0 * flats * (flats + m + n)));
  }

  private static double stateSpace(Model model, long n, long fitted) {
    ErrorModel errors = model.observations() == null ? null : model.observations().errors();
    boolean correlated =
        errors != null
            && (errors.covariance() != null
                || (errors.modelError() != null && errors.modelError().persistence() != null));
    return 2.5 * n * n + Gram.scratchValues(n, fitted) + (correlated ? (double) fitted * n : 0);
  }

  /** Each factor and its root. A large kernel is held only if its root is needed. */
  private static double correlations(Model model, boolean rooted) {
    return model.variables().stream()
        .flatMap(variable -> Stream.ofNullable(variable.prior().correlation()))
        .flatMap(correlation -> correlation.factors().stream())
        .filter(factor -> !(factor instanceof Correlation.Identity))
        .mapToDouble(
            factor ->
                !rooted
                        && factor instanceof Correlation.Kernel
                        && factor.size() > Kronecker.LARGEST_HELD_KERNEL
                    ? 1024.0 * factor.size()
                    : 2.0 * factor.size() * factor.size())
        .sum();
  }
}
