package org.backwind.inference.summary;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Workspace;
import org.backwind.model.ErrorModel;
import org.backwind.model.ModelError;
import org.backwind.model.distribution.Family;
import org.backwind.model.distribution.StandardNormal;
import org.backwind.model.error.ErrorCovariance;
import org.backwind.model.expression.ScalarFunction;
import org.backwind.model.simulation.Prediction;

/** The log likelihood of observations at each draw, row by row or for a set of rows. */
record Likelihoods(Prediction draws) {
  private static final int TASKS = 8;

  private interface Visitor {
    void visit(int draw, ErrorCovariance errors, double[] residuals);
  }

  boolean independent() {
    ErrorModel errors = draws.observations().errors();
    ModelError modelError = errors.modelError();
    return errors.covariance() == null && (modelError == null || modelError.persistence() == null);
  }

  /** Of one row, taken alone, at each draw. */
  double[] marginal(int row, boolean fitting) {
    boolean student = draws.observations().errors().degreesOfFreedom() != null;
    ScalarFunction density = (student ? Family.STUDENT_T : Family.NORMAL).logDensity();
    double[] arguments = new double[4];
    double[] partials = new double[4];
    return each(
        draw -> {
          arguments[0] = draws.residual(draw, row);
          arguments[2] = draws.errorSd(draw, row, fitting);
          arguments[3] = draws.degreesOfFreedom(draw);
          return density.apply(0, arguments, partials);
        });
  }

  /**
   * Of each row given the others, as row × draw. With Q the precision of correlated errors, a row's
   * error given the rest is (Q·r)ᵢ / Qᵢᵢ, with variance 1 / Qᵢᵢ (Bürkner, Gabry and Vehtari 2021).
   */
  double[][] conditional(int[] rows) {
    double[][] logs = new double[rows.length][draws.count()];
    if (independent()) {
      Parallel.forEach(rows.length, k -> logs[k] = marginal(rows[k], true));
      return logs;
    }
    eachDraw(
        rows,
        (draw, errors, residuals) -> {
          double[] precision = errors.inverseDiagonal();
          errors.solve(residuals);
          for (int k = 0; k < rows.length; k++) {
            double sd = 1 / Math.sqrt(precision[k] * draws.weight(draw));
            logs[k][draw] =
                StandardNormal.logDensity(residuals[k] / precision[k] / sd) - Math.log(sd);
          }
        });
    return logs;
  }

  /** Of the rows together, at each draw. */
  double[] joint(int[] rows) {
    double[] logs = new double[draws.count()];
    if (independent() || rows.length == 0) {
      for (int row : rows) {
        Parallel.checkCancelled();
        double[] terms = marginal(row, true);
        Arrays.setAll(logs, draw -> logs[draw] + terms[draw]);
      }
    } else {
      eachDraw(rows, (draw, errors, r) -> logs[draw] = errors.logDensity(r, draws.weight(draw)));
    }
    return logs;
  }

  private void eachDraw(int[] rows, Visitor visitor) {
    Parallel.forRanges(
        draws.count(),
        draws.count() / TASKS + 1,
        (from, to) -> Workspace.run(() -> visit(rows, from, to, visitor)));
  }

  private void visit(int[] rows, int from, int to, Visitor visitor) {
    ErrorCovariance errors = ErrorCovariance.of(draws.observations(), rows);
    double[] variances = {};
    for (int draw = from; draw < to; draw++) {
      Parallel.checkCancelled();
      int at = draw;
      double[] next = draws.modelVariances(draw, rows, true);
      // A full covariance is costly to factor, and often the same in every draw.
      if (!Arrays.equals(next, variances) || draws.timescale(draw) != draws.timescale(draw - 1)) {
        variances = next;
        if (!errors.update(variances, draws.timescale(draw))) {
          throw new IllegalStateException("the error covariance of a posterior draw is singular");
        }
      }
      visitor.visit(
          draw, errors, Arrays.stream(rows).mapToDouble(row -> draws.residual(at, row)).toArray());
    }
  }

  private double[] each(IntToDoubleFunction byDraw) {
    double[] values = new double[draws.count()];
    Arrays.setAll(values, byDraw);
    return values;
  }
}
