package org.backwind.inference.summary;

import java.util.Arrays;
import org.backwind.linalg.Workspace;
import org.backwind.model.ModelException;
import org.backwind.model.distribution.StandardNormal;
import org.backwind.model.expression.Expression;
import org.jspecify.annotations.Nullable;

/** The rows of a Gaussian posterior, in closed form. */
final class ExactRows implements Rows {
  private final ExactMarginals marginals;
  private final Fit fit;
  private @Nullable Predictive predictive;

  ExactRows(ExactMarginals marginals, Fit fit) {
    this.marginals = marginals;
    this.fit = fit;
  }

  @Override
  public Predictive predictive() {
    if (predictive == null) {
      predictive = Predictive.normal(fit, marginals.gaussian().posteriorFit().sd());
    }
    return predictive;
  }

  @Override
  public PointScores leaveOneOut() {
    var others = marginals.gaussian().leaveOneOut();
    double[] values = fit.observations().values();
    double[] scores = new double[values.length];
    Arrays.setAll(scores, row -> logDensity(values[row] - others.mean()[row], others.sd()[row]));
    return new PointScores(scores, Numbers.missing(values.length), 0, Method.EXACT);
  }

  @Override
  public double logDensity(int row) {
    double sd = Math.hypot(predictive().modelledSd()[row], predictive().errorSd()[row]);
    return logDensity(fit.residual(row), sd);
  }

  private static double logDensity(double residual, double sd) {
    return StandardNormal.logDensity(residual / sd) - Math.log(sd);
  }

  @Override
  public Refit using(boolean[] use, Expression expression) {
    Moments moments;
    try {
      moments =
          Workspace.scoped(
              () ->
                  Marginals.of(marginals.gaussian().using(use), marginals.seed())
                      .posterior(expression));
    } catch (ModelException undetermined) {
      // Only the rows that are gone determined a variable with a flat prior.
      moments = Moments.missing(expression.size());
    }
    return new Refit(moments, Method.EXACT, Double.NaN);
  }
}
