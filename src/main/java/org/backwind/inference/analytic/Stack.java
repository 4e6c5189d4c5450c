package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.commons.numbers.core.Sum;
import org.apache.commons.rng.sampling.distribution.ContinuousSampler;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;
import org.backwind.model.error.ErrorCovariance;
import org.backwind.model.gaussian.Affine;

/** Independent sets of readings as one: J·e + c ~ N(0, R), with the weights inside R. */
record Stack(List<Readings> parts, int width) {
  private static final int ROWS_PER_TASK = 256;

  int size() {
    return start(parts.size());
  }

  Stack after(Affine inner) {
    return new Stack(
        parts.stream().map(part -> part.after(inner)).toList(), inner.slope().columns());
  }

  /** A stack that is right in the given columns of J, and may be cheaper to read. */
  Stack touching(IntPredicate element) {
    return new Stack(
        parts.stream()
            .map(p -> new Readings(p.design().touching(element), p.errors(), p.weight()))
            .toList(),
        width);
  }

  double entries() {
    return parts.stream().mapToDouble(part -> part.design().entries()).sum();
  }

  double[] at(double[] e) {
    return parts.stream().flatMapToDouble(part -> Arrays.stream(part.design().at(e))).toArray();
  }

  /** The rows J·v. */
  Matrix times(Matrix vectors) {
    Matrix product = Matrix.zeros(vectors.rows(), size());
    forEachPart(product, (part, columns) -> part.design().addTimes(vectors, columns));
    return product;
  }

  /** The rows Jᵀ·v. */
  Matrix transposeTimes(Matrix vectors) {
    Matrix product = Matrix.zeros(vectors.rows(), width);
    forEachPart(vectors, (part, columns) -> part.design().addTransposeTimes(columns, product));
    return product;
  }

  /** The rows R·v. */
  Matrix covarianceTimes(Matrix vectors) {
    Matrix product = vectors.copy();
    forEachPart(
        product,
        (part, columns) -> {
          if (part.errors().independent()) {
            double[] variance = new double[part.size()];
            part.forEachCovariance((i, j, value) -> variance[i] = value);
            columns.scaleColumns(variance);
          } else {
            Workspace.run(
                () -> {
                  Matrix covariance = Matrix.zeros(part.size(), part.size());
                  part.forEachCovariance(covariance::set);
                  covariance.mirrorLower();
                  columns.assign(Tiled.product(columns, covariance));
                });
          }
        });
    return product;
  }

  /** Σ rᵀ·R⁻¹·r over the rows r of a matrix. */
  double misfit(Matrix residuals) {
    Sum sum = Sum.create();
    forEachPart(
        residuals,
        (part, columns) ->
            IntStream.range(0, columns.rows())
                .forEach(i -> sum.add(part.misfit(columns.getRow(i)))));
    return sum.getAsDouble();
  }

  void addNoise(Matrix rows, ContinuousSampler normal) {
    forEachPart(rows, (part, columns) -> part.addNoise(columns, normal));
  }

  void forEachCovariance(ErrorCovariance.EntryVisitor visitor) {
    for (int p = 0; p < parts.size(); p++) {
      int start = start(p);
      parts.get(p).forEachCovariance((i, j, value) -> visitor.visit(start + i, start + j, value));
    }
  }

  /** Visits every row of J, without its constant, from several threads at once. */
  void forEachRow(Design.RowVisitor visitor) {
    for (int p = 0; p < parts.size(); p++) {
      int start = start(p);
      Design design = parts.get(p).design().slope();
      Parallel.forRanges(
          design.rows(),
          ROWS_PER_TASK,
          (from, to) ->
              design.forEachRow(
                  from, to, (i, slope, constant) -> visitor.visit(start + i, slope, constant)));
    }
  }

  /** Σᵢ Jᵢⱼ² / Rᵢᵢ: roughly the precision that each element would have if it were the only one. */
  double[] columnInformation() {
    double[] information = new double[width];
    for (Readings part : parts) {
      part.design()
          .forEachRow(
              0,
              part.size(),
              (i, slope, constant) -> {
                double precision = part.weight() / part.errors().covariance(i, i);
                for (int entry = 0; entry < slope.size(); entry++) {
                  information[slope.column(entry)] +=
                      precision * slope.value(entry) * slope.value(entry);
                }
              });
    }
    return information;
  }

  private void forEachPart(Matrix rows, BiConsumer<Readings, Matrix> task) {
    for (int p = 0; p < parts.size(); p++) {
      task.accept(parts.get(p), rows.columns(start(p), start(p + 1)));
    }
  }

  private int start(int part) {
    return parts.stream().limit(part).mapToInt(Readings::size).sum();
  }
}
