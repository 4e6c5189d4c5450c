package org.backwind.model.density;

import java.util.Arrays;
import java.util.List;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Panels;
import org.backwind.linalg.Products;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;

/**
 * The likelihood's gradient, cheaply, near some points of the posterior. The sensitivity is held in
 * 16 bits, without its slightest entries. It multiplies only the departure from the points' centre,
 * where the signal and the gradient are exact, so a large background costs no digits. Rows are in
 * units of their error sd, and inputs in units of how far they can move.
 */
final class RoughLikelihood {
  final Likelihood likelihood;
  final double[] centre;

  /** At the centre: each block's signal, the residuals, and each row's error sd. */
  final double[][] centreSignals;

  final Residuals centreResiduals;
  final double[] sd;

  private final double[] perUnit;
  private final Signals<float[]> signals;
  private final double[] correction;

  /**
   * @param negligible the sum of the squares, in these units, of the entries to leave out
   */
  RoughLikelihood(Likelihood likelihood, List<double[]> inputs, double negligible) {
    this.likelihood = likelihood;
    centre = Vectors.mean(inputs);
    centreSignals = likelihood.signalsAt(centre);
    centreResiduals = likelihood.residuals(centre, centreSignals);
    sd = centreResiduals.sd();
    try (Matrix whitened = likelihood.sensitivity.copy()) {
      whitened.scaleRows(Arrays.stream(sd).map(s -> 1 / s).toArray());
      // An element that the data hardly see may go, in its prior's tail, as far as they let it.
      double[] precision = whitened.t().rowSquares();
      double[] variance = Vectors.variances(inputs);
      double[] unit = new double[precision.length];
      Arrays.setAll(
          unit, j -> precision[j] > 0 ? Math.sqrt(Math.max(variance[j], 1 / precision[j])) : 1);
      perUnit = Arrays.stream(unit).map(u -> 1 / u).toArray();
      whitened.scaleColumns(unit);
      signals = new Signals<>(whitened, likelihood.split, b -> Panels.inFloats(b, negligible / 2));
    }
    correction = new double[centre.length];
    double[][] at = {centre};
    double[][] rough = new double[1][centre.length];
    Workspace.run(() -> new Lanes(1).gradient(at, rough));
    Vectors.copy(Vectors.difference(likelihood.score(centre), rough[0]), correction);
  }

  /** The scratch space of one thread. */
  final class Lanes {
    private final Signals<float[]>.Products sensitivity;
    private final RoughRows rows = RoughRows.of(RoughLikelihood.this);
    private final double[][] departure;

    /** For each block and lane, the change in the signal and then the derivative by it. */
    private final float[][][] changes;

    Lanes(int lanes) {
      sensitivity = signals.new Products(lanes);
      departure = new double[lanes][perUnit.length];
      changes = new float[2][lanes][likelihood.rows() + RoughRows.PADDING];
    }

    void gradient(double[][] inputs, double[][] gradient) {
      for (int lane = 0; lane < inputs.length; lane++) {
        double[] input = inputs[lane];
        double[] into = departure[lane];
        for (int j = 0; j < into.length; j++) {
          into[j] = (input[j] - centre[j]) * perUnit[j];
        }
        Arrays.fill(gradient[lane], 0);
      }
      sensitivity.apply(departure, changes);
      for (int lane = 0; lane < inputs.length; lane++) {
        rows.differentiate(inputs[lane], changes[0][lane], changes[1][lane], gradient[lane]);
      }
      sensitivity.pullBack(changes, gradient);
      for (double[] lane : gradient) {
        for (int j = 0; j < perUnit.length; j++) {
          lane[j] *= perUnit[j];
        }
        Vectors.addScaled(1, correction, lane);
      }
    }
  }
}
