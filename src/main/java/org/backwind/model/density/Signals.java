package org.backwind.model.density;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Panels;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;

/** The sensitivity's two blocks of columns, laid out to multiply several lanes at once. */
public final class Signals {
  private final Likelihood likelihood;
  private final List<Panels<?, ?>> forward = new ArrayList<>();
  private final List<Panels<?, ?>> backward = new ArrayList<>();

  /** The inputs that are subtracted before multiplying, and each block's signal there. */
  private final double[] reference;

  private final double[][] referenceSignal;

  private Signals(
      Likelihood likelihood,
      Function<Matrix, Panels<?, ?>> layOut,
      double[] reference,
      double[][] referenceSignal) {
    this.likelihood = likelihood;
    this.reference = reference;
    this.referenceSignal = referenceSignal;
    Matrix sensitivity = likelihood.sensitivity;
    List<Matrix> blocks =
        List.of(
            sensitivity.columns(0, likelihood.split),
            sensitivity.columns(likelihood.split, sensitivity.columns()));
    forward.addAll(blocks.stream().map(Matrix::t).map(layOut).toList());
    backward.addAll(blocks.stream().map(layOut).toList());
  }

  static Signals exact(Likelihood likelihood) {
    return new Signals(likelihood, Panels::inDoubles, new double[0], new double[2][0]);
  }

  /**
   * In floats, which halves the cost. They multiply only the departure from a point near the
   * posterior's centre, whose signal is kept in doubles, so a large background costs no digits.
   */
  static Signals approximate(Likelihood likelihood, double[] reference) {
    return new Signals(likelihood, Panels::inFloats, reference, likelihood.signals.at(reference));
  }

  /** Each block's signal at one point. */
  double[][] at(double[] inputs) {
    double[][][] signals = new double[2][1][likelihood.rows()];
    Workspace.run(() -> new Lanes(1).apply(new double[][] {inputs}, signals));
    return new double[][] {signals[0][0], signals[1][0]};
  }

  /** The scratch space of one thread. */
  final class Lanes {
    private final List<Panels.Multiplier> apply;
    private final List<Panels.Multiplier> pullBack;
    private final double[][] departure;

    Lanes(int lanes) {
      apply = forward.stream().map(panels -> panels.multiplier(lanes)).toList();
      pullBack = backward.stream().map(panels -> panels.multiplier(lanes)).toList();
      departure = new double[lanes][likelihood.size()];
    }

    /** Sets the signals, by block and lane. That of a block without columns stays zero. */
    void apply(double[][] inputs, double[][][] signals) {
      for (int lane = 0; lane < inputs.length; lane++) {
        Vectors.copy(inputs[lane], departure[lane]);
        Vectors.addScaled(-1, reference, departure[lane]);
      }
      for (int block = 0; block < 2; block++) {
        if (!forward.get(block).isEmpty()) {
          apply.get(block).multiply(departure, block * likelihood.split, signals[block], 0);
          for (double[] signal : signals[block]) {
            Vectors.addScaled(1, referenceSignal[block], signal);
          }
        }
      }
    }

    /** Sets the derivatives by the blocks' inputs, from those by their signals. */
    void pullBack(double[][][] adjoints, double[][] gradient) {
      for (int block = 0; block < 2; block++) {
        pullBack.get(block).multiply(adjoints[block], 0, gradient, block * likelihood.split);
      }
    }
  }
}
