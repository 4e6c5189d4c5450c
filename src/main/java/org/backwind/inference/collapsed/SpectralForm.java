package org.backwind.inference.collapsed;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.SymmetricEigen;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Vectors;
import org.backwind.linalg.Workspace;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Reference;
import org.jspecify.annotations.Nullable;

/**
 * For one precision w of the errors and one scale s of all the normal priors, such as an inferred
 * weight. One basis makes both the Gram matrix and the prior diagonal, so that coordinate j has the
 * precision w·λⱼ + πⱼ/s², and an evaluation costs O(n).
 */
final class SpectralForm implements Form {
  /** An eigendecomposition cannot be cancelled, and at this size takes a few seconds. */
  private static final int MOST_UNKNOWNS = 2500;

  private final Columns columns;
  private final ErrorGroups groups;
  private final Expression scale;
  private final boolean[] proper;
  private final Supplier<Basis> basis = Workspace.lazy(this::diagonalise);

  /**
   * @param vectors one in each row
   * @param pulls row after row, each vector times the Gram matrix's columns for the tail
   * @param corner the Gram matrix of the tail
   */
  private record Basis(
      Matrix vectors,
      double[] data,
      double[] prior,
      double[] pulls,
      double[] corner,
      double logDeterminant,
      double condition) {}

  private SpectralForm(Columns columns, ErrorGroups groups, Expression scale) {
    this.columns = columns;
    this.groups = groups;
    this.scale = scale;
    proper = new boolean[columns.unknowns()];
    columns
        .parts()
        .forEach(
            p -> Arrays.fill(proper, columns.offset(p), columns.offset(p) + p.size(), !p.flat()));
  }

  /** Null where it does not apply. */
  static @Nullable SpectralForm of(Columns columns, ErrorGroups groups) {
    List<Expression> scales =
        columns.parts().stream().filter(part -> !part.flat()).map(Part::scale).toList();
    boolean shared =
        !scales.isEmpty()
            && scales.stream()
                    .map(s -> s instanceof Reference named ? named.name() : s)
                    .distinct()
                    .count()
                == 1
            && scales.get(0).size() == 1;
    return shared && groups.size() == 1 && columns.unknowns() <= MOST_UNKNOWNS
        ? new SpectralForm(columns, groups, scales.get(0))
        : null;
  }

  @Override
  public List<Expression> inputs() {
    return List.of(groups.precision());
  }

  @Override
  public double flops() {
    return 500.0 * columns.unknowns() * columns.tail().size();
  }

  /** With balance·G + Π = L·Lᵀ, the basis is L⁻ᵀ times the eigenvectors of L⁻¹·Π·L⁻ᵀ. */
  private Basis diagonalise() {
    int n = proper.length;
    int width = columns.design().columns();
    Matrix vectors = Matrix.zeros(n, n);
    return Workspace.scoped(
        () -> {
          Matrix whole = groups.gram(columns, 0);
          Matrix gram = whole.block(0, n, 0, n);
          double typical =
              IntStream.range(0, n)
                  .filter(j -> proper[j])
                  .mapToDouble(j -> gram.get(j, j))
                  .average()
                  .orElseThrow();
          double[] mask = IntStream.range(0, n).mapToDouble(j -> proper[j] ? 1 : 0).toArray();
          Matrix inverse = gram.copy();
          inverse.scale(typical > 0 ? 1 / typical : 1);
          IntStream.range(0, n).forEach(j -> inverse.add(j, j, mask[j]));
          if (!Cholesky.factor(inverse)) {
            return new Basis(
                vectors, mask, mask, new double[0], new double[0], 0, Double.POSITIVE_INFINITY);
          }
          double condition = Cholesky.condition(inverse);
          double logDeterminant = Cholesky.logDeterminant(inverse);
          Cholesky.invert(inverse);
          Matrix masked = inverse.copy();
          masked.scaleColumns(mask);
          Tiled.gemm(
              1,
              SymmetricEigen.of(Tiled.symmetricProduct(masked, masked)).vectors(),
              inverse,
              0,
              vectors);
          masked.assign(vectors);
          masked.scaleColumns(mask);
          double[] data =
              Arrays.stream(vectors.rowProducts(Tiled.product(vectors, gram)))
                  .map(v -> Math.max(0, v))
                  .toArray();
          double[] pulls = Tiled.product(vectors, whole.block(0, n, n, width)).toArray();
          return new Basis(
              vectors,
              data,
              masked.rowSquares(),
              pulls,
              whole.block(n, width, n, width).toArray(),
              logDeterminant,
              condition);
        });
  }

  @Override
  public Evaluator evaluator() {
    return new Diagonal();
  }

  private final class Diagonal implements Evaluator {
    private final int tailSize = columns.tail().size();
    private final long properCount =
        IntStream.range(0, proper.length).filter(j -> proper[j]).count();
    private final double[] precision = new double[proper.length];
    private final double[] mean = new double[proper.length];
    private final double[] cornerTimesTail = new double[tailSize];
    private double weight;
    private double squares;

    @Override
    public double evaluate(Inputs inputs) {
      Basis b = basis.get();
      if (!inputs.positive(groups.precision()) || Double.isInfinite(b.condition)) {
        return Double.NEGATIVE_INFINITY;
      }
      weight = inputs.at(groups.precision(), 0);
      double s = inputs.at(scale, 0);
      double[] tail = inputs.of(columns.tail());
      Arrays.setAll(cornerTimesTail, k -> withTail(b.corner, k, tail));
      squares = Vectors.dot(cornerTimesTail, tail);
      double deviance = weight * squares + b.logDeterminant + 2 * properCount * Math.log(s);
      for (int j = 0; j < mean.length; j++) {
        precision[j] = weight * b.data[j] + b.prior[j] / (s * s);
        mean[j] = -weight * withTail(b.pulls, j, tail) / precision[j];
        deviance += Math.log(precision[j]) - precision[j] * mean[j] * mean[j];
      }
      return groups.logNormaliser(inputs) - 0.5 * deviance;
    }

    @Override
    public void differentiate(Inputs inputs) {
      Basis b = basis.get();
      double s = inputs.at(scale, 0);
      double[] tail = inputs.of(columns.tail());
      double[] byTail = inputs.derivative(columns.tail());
      Vectors.addScaled(-weight, cornerTimesTail, byTail);
      double expected = squares;
      double priorSquares = 0;
      for (int j = 0; j < mean.length; j++) {
        double second = mean[j] * mean[j] + 1 / precision[j];
        expected += b.data[j] * second + 2 * mean[j] * withTail(b.pulls, j, tail);
        priorSquares += b.prior[j] * second;
        for (int k = 0; k < tailSize; k++) {
          byTail[k] -= weight * mean[j] * b.pulls[j * tailSize + k];
        }
      }
      groups.differentiate(inputs, 0, expected);
      inputs.addDerivative(scale, 0, (priorSquares / (s * s) - properCount) / s);
    }

    @Override
    public void draw(Inputs inputs, IntConsumer evaluate, ContinuousSampler normal, Matrix z) {
      double[] row = new double[mean.length];
      double[] scales = new double[z.rows()];
      try (Matrix coordinates = Matrix.zeros(z.rows(), row.length)) {
        for (int k = 0; k < scales.length; k++) {
          evaluate.accept(k);
          Arrays.setAll(row, j -> mean[j] + normal.sample() / Math.sqrt(precision[j]));
          coordinates.putRow(k, row);
          scales[k] = 1 / inputs.at(scale, 0);
        }
        Tiled.gemm(1, coordinates, basis.get().vectors, 0, z);
      }
      columns.parts().stream()
          .filter(part -> !part.flat())
          .forEach(part -> columns.of(part, z).scaleRows(scales));
    }

    @Override
    public double rounding() {
      double range =
          Arrays.stream(precision).max().orElseThrow()
              / Arrays.stream(precision).min().orElseThrow();
      return weight * squares + basis.get().condition + range;
    }

    private double withTail(double[] rows, int row, double[] tail) {
      double sum = 0;
      for (int k = 0; k < tailSize; k++) {
        sum += rows[row * tailSize + k] * tail[k];
      }
      return sum;
    }
  }
}
