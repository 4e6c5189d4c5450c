package org.backwind.model;

import java.util.function.UnaryOperator;
import org.backwind.linalg.MatrixSource;
import org.backwind.model.expression.Expression;
import org.jspecify.annotations.Nullable;

/**
 * The errors of the observations: their covariance is (measurement + model error) / weight.
 *
 * @param sd the measurement error of each row: zero if the job gives none, infinite for a row with
 *     no weight, and the root of the diagonal of a covariance
 * @param covariance of the measurement errors of all rows, if they are correlated
 * @param weight a single value
 * @param degreesOfFreedom a single value, which makes the errors Student t
 */
public record ErrorModel(
    double[] sd,
    @Nullable MatrixSource covariance,
    Expression weight,
    @Nullable Expression degreesOfFreedom,
    @Nullable ModelError modelError) {
  ErrorModel map(UnaryOperator<Expression> rewrite) {
    return new ErrorModel(
        sd,
        covariance,
        rewrite.apply(weight),
        degreesOfFreedom == null ? null : rewrite.apply(degreesOfFreedom),
        modelError == null ? null : modelError.map(rewrite));
  }
}
