package org.backwind.inference.collapsed;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.linalg.Blas;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.Observations;
import org.backwind.model.Variable;
import org.backwind.model.distribution.StandardNormal;
import org.backwind.model.error.ErrorCovariance;
import org.backwind.model.expression.Expression;
import org.backwind.model.gaussian.Normals;

/**
 * An m × m factorisation for each evaluation: S = Σ Φ·Φᵀ + R / weight over the large parts. The
 * small parts, which may be flat or vague, and the tail make up a {@link Regression} with G =
 * Xᵀ·S⁻¹·X.
 */
final class ObservationForm implements Form {
  private final Observations observations;
  private final Columns columns;
  private final List<Part> large;
  private final List<Part> small;
  private final Expression variance;
  private final Expression timescale;
  private final Expression weight;
  private final int m;
  private final Supplier<Matrix> coloured;
  private final List<Supplier<Matrix>> covariances = new ArrayList<>();

  /** The columns must have the large parts first. */
  private ObservationForm(Observations observations, Columns columns, int largeParts) {
    this.observations = observations;
    this.columns = columns;
    large = columns.parts().subList(0, largeParts);
    small = columns.parts().subList(largeParts, columns.parts().size());
    variance = ErrorGroups.modelVariance(observations, columns.design().picks());
    timescale = ErrorGroups.timescale(observations);
    weight = observations.errors().weight();
    m = columns.design().rows();
    Supplier<Matrix> all = Workspace.lazy(() -> columns.colour(Matrix.of(columns.design())));
    coloured = all;
    for (Part part : large) {
      covariances.add(
          Workspace.lazy(
              () -> {
                Matrix own = columns.of(part, all.get());
                return Tiled.symmetricProduct(own, own);
              }));
    }
  }

  static ObservationForm of(Observations observations, List<Part> parts, List<Variable> linear) {
    int room = Math.max(16, observations.fittedRows().length / 8);
    List<Part> large = new ArrayList<>();
    List<Part> small = new ArrayList<>();
    for (Part part : parts.stream().sorted(Comparator.comparingInt(Part::size)).toList()) {
      room -= part.size();
      (part.flat() || (part.diagonal() && room >= 0) ? small : large).add(part);
    }
    List<Part> ordered = Stream.concat(large.stream(), small.stream()).toList();
    return new ObservationForm(
        observations, Columns.of(observations, ordered, linear), large.size());
  }

  Columns columns() {
    return columns;
  }

  @Override
  public List<Expression> inputs() {
    return List.of(variance, timescale, weight);
  }

  @Override
  public double flops() {
    double width = small.stream().mapToInt(Part::size).sum() + columns.tail().size();
    return Regression.flops(m)
        + Regression.flops(width)
        + 4 * m * width * (m + width)
        + large.stream().mapToDouble(part -> part.flops(m)).sum();
  }

  @Override
  public Evaluator evaluator() {
    return new Factoring();
  }

  private final class Factoring implements Evaluator {
    private final ErrorCovariance errors =
        ErrorCovariance.of(observations, columns.design().picks());
    private final ErrorCovariance.Gradient byErrors = new ErrorCovariance.Gradient(m);
    private final Regression regression = new Regression(small, columns.tail());
    private final int start = large.stream().mapToInt(Part::size).sum();
    private final Matrix x = coloured.get().columns(start, columns.design().columns());
    private final Matrix whitened = Matrix.zeros(m, x.columns());
    private final Matrix residuals = Matrix.zeros(m, x.columns() - columns.tail().size() + 1);
    private final Matrix factor = Matrix.zeros(m, m);
    private final List<Signal> signals = new ArrayList<>();

    Factoring() {
      for (int p = 0; p < large.size(); p++) {
        Part part = large.get(p);
        boolean scaled = part.diagonal() && part.scale().size() == 1;
        signals.add(
            new Signal(
                part, columns.of(part, coloured.get()), scaled ? covariances.get(p).get() : null));
      }
    }

    @Override
    public double evaluate(Inputs inputs) {
      if (!inputs.positive(weight)
          || !errors.update(inputs.of(variance), inputs.at(timescale, 0))) {
        return Double.NEGATIVE_INFINITY;
      }
      double w = inputs.at(weight, 0);
      factor.clear();
      errors.forEachEntry((i, j, value) -> factor.set(i, j, value / w));
      signals.forEach(signal -> signal.addTo(factor, inputs));
      if (!Cholesky.factor(factor)) {
        return Double.NEGATIVE_INFINITY;
      }
      whitened.assign(x);
      Tiled.trsm(factor, whitened);
      Tiled.gemm(1, whitened.t(), whitened, 0, regression.gram);
      return regression.evaluate(inputs)
          - 0.5 * Cholesky.logDeterminant(factor)
          - m * StandardNormal.LOG_ROOT_TWO_PI;
    }

    /** The derivative by S is ½(Y·Yᵀ − S⁻¹), where Y = S⁻¹·X·Uᵀ. */
    @Override
    public void differentiate(Inputs inputs) {
      Tiled.gemm(1, whitened, regression.differentiate(inputs).t(), 0, residuals);
      Tiled.trsm(factor.t(), residuals);
      Cholesky.invertProduct(factor);
      Tiled.gemm(0.5, residuals, residuals.t(), -0.5, factor);
      signals.forEach(signal -> signal.differentiate(factor, inputs));
      double w = inputs.at(weight, 0);
      errors.chain((i, j) -> factor.get(i, j) / w, byErrors);
      Vectors.addScaled(1, byErrors.byModelVariance, inputs.derivative(variance));
      inputs.addDerivative(timescale, 0, byErrors.byTimescale);
      double[] byWeight = inputs.derivative(weight);
      errors.forEachEntry(
          (i, j, value) -> byWeight[0] -= (i == j ? 1 : 2) * factor.get(i, j) * value / (w * w));
    }

    /**
     * The small parts come from their marginal, and the large ones by Matheron's rule given those.
     */
    @Override
    public void draw(Inputs inputs, IntConsumer evaluate, ContinuousSampler normal, Matrix z) {
      Normals.fill(z.columns(0, start), normal);
      List<Signal.Correction> corrections =
          IntStream.range(0, large.size())
              .mapToObj(p -> signals.get(p).new Correction(columns.of(large.get(p), z)))
              .toList();
      Matrix misfit = Matrix.zeros(1, m);
      double[] noise = new double[m];
      for (int row = 0; row < z.rows(); row++) {
        int k = row;
        evaluate.accept(k);
        Matrix point = regression.draw(normal, z.block(k, k + 1, start, z.columns()));
        double sd = 1 / Math.sqrt(inputs.at(weight, 0));
        Arrays.setAll(noise, i -> sd * normal.sample());
        errors.colour(noise);
        misfit.putRow(0, noise);
        Blas.gemm(1, point, x.t(), 1, misfit);
        corrections.forEach(correction -> correction.addSignal(k, misfit, inputs));
        Cholesky.solve(factor, misfit.t());
        corrections.forEach(correction -> correction.subtract(k, misfit, inputs));
      }
      corrections.forEach(Signal.Correction::finish);
    }

    @Override
    public double rounding() {
      return regression.rounding() + Cholesky.condition(factor);
    }
  }
}
