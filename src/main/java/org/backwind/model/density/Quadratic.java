package org.backwind.model.density;

import java.util.List;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Panels;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;

/**
 * A normal approximation of the likelihood in its inputs z, with the gradient g₀ − F (z − z₀). That
 * costs n² operations where the likelihood's own costs m·n.
 */
public final class Quadratic implements AutoCloseable {
  private final double[] centre;
  private final double[] meanGradient;
  private final Panels<?, ?> information;

  /** About some inputs that are spread over the posterior. */
  public Quadratic(Likelihood likelihood, List<double[]> inputs) {
    centre = Vectors.mean(inputs);
    double[][] gradients = new double[inputs.size()][centre.length];
    try (Matrix fisher = Matrix.zeros(centre.length, centre.length)) {
      Workspace.run(
          () -> {
            new LikelihoodEvaluator(likelihood, inputs.size())
                .evaluate(inputs.toArray(double[][]::new), null, gradients);
            fisher.assign(FisherRoot.at(likelihood, centre).information());
          });
      information = Panels.inFloats(fisher);
    }
    meanGradient = Vectors.mean(List.of(gradients));
  }

  @Override
  public void close() {
    information.close();
  }

  /** The scratch space of one thread. */
  final class Lanes {
    private final Panels.Multiplier multiplier;
    private final double[][] departure;
    private final double[][] gradient;

    Lanes(int lanes) {
      multiplier = information.multiplier(lanes);
      departure = new double[lanes][centre.length];
      gradient = new double[lanes][centre.length];
    }

    /** The gradient in each lane, until the next call. */
    double[][] gradient(double[][] inputs) {
      for (int lane = 0; lane < inputs.length; lane++) {
        Vectors.copy(centre, departure[lane]);
        Vectors.addScaled(-1, inputs[lane], departure[lane]);
      }
      multiplier.multiply(departure, 0, gradient, 0);
      for (double[] lane : gradient) {
        Vectors.addScaled(1, meanGradient, lane);
      }
      return gradient;
    }
  }
}
