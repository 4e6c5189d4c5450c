package org.backwind.model.density;

import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;

/**
 * Remembers a likelihood's last Fisher information, which costs as much as hundreds of gradients.
 * It depends on the point only through the errors, and those soon settle.
 */
final class Information {
  /** How far the errors may move, in logs: the rows' sds on average, and any one of anything. */
  private static final double TYPICAL_CHANGE = 0.1;

  private static final double GREATEST_CHANGE = 0.5;

  private final Likelihood likelihood;

  /** The rows' sds and then the errors' parameters, where it was computed. */
  private double[] errors = {};

  private final Supplier<Matrix> kept;

  Information(Likelihood likelihood) {
    this.likelihood = likelihood;
    kept = Workspace.lazy(() -> Matrix.zeros(likelihood.size(), likelihood.size()));
  }

  Matrix near(double[] inputs, boolean exact) {
    Residuals at = likelihood.residuals(inputs);
    double[] here =
        DoubleStream.concat(
                Arrays.stream(at.sd()),
                Arrays.stream(inputs, likelihood.sensitivity.columns(), inputs.length))
            .toArray();
    if (!(exact ? Arrays.equals(here, errors) : similar(here))) {
      Workspace.run(() -> kept.get().assign(FisherRoot.at(likelihood, at).information()));
      errors = here;
    }
    return kept.get();
  }

  private boolean similar(double[] here) {
    if (errors.length == 0) {
      return false;
    }
    double[] changes = new double[here.length];
    Arrays.setAll(changes, i -> Math.abs(Math.log(here[i] / errors[i])));
    return Vectors.dot(changes, changes) < TYPICAL_CHANGE * TYPICAL_CHANGE * changes.length
        && Arrays.stream(changes).allMatch(change -> change < GREATEST_CHANGE);
  }
}
