package org.backwind.results.export;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.backwind.inference.summary.Moments;
import org.backwind.job.grid.Layer;
import org.backwind.linalg.SparseMatrix;
import org.backwind.model.expression.Expression;
import org.backwind.model.expression.Expressions;

/**
 * The mean and sd of the flux in each cell, under the prior or the posterior.
 *
 * <p>A cell's flux is Σ fₗ xₗ over the layers. Cells far outnumber elements, so moments are found
 * for the elements, and a correlation for each pair of them that meet in some cell.
 */
record FluxMap(int cells, List<Layer> layers, Function<Expression, Moments> distribution) {
  double[] mean() {
    double[] mean = new double[cells];
    for (Layer layer : layers) {
      double[] term = spread(layer, distribution.apply(layer.source()).mean());
      Arrays.setAll(mean, cell -> mean[cell] + term[cell]);
    }
    return mean;
  }

  double[] sd() {
    double[] variance = new double[cells];
    List<double[]> sds = new ArrayList<>();
    for (Layer layer : layers) {
      double[] sd = spread(layer, distribution.apply(layer.source()).sd());
      Arrays.setAll(variance, cell -> variance[cell] + sd[cell] * sd[cell]);
      for (int other = 0; other < sds.size(); other++) {
        addCovariance(variance, layer, sd, layers.get(other), sds.get(other));
      }
      sds.add(sd);
    }
    return Arrays.stream(variance).map(v -> Math.sqrt(Math.max(0, v))).toArray();
  }

  /** A cell with no prior flux has none, even if its element has no moments. */
  private double[] spread(Layer layer, double[] byElement) {
    double[] flux = layer.priorFlux();
    return IntStream.range(0, cells)
        .mapToDouble(cell -> flux[cell] == 0 ? 0 : flux[cell] * byElement[layer.basis()[cell]])
        .toArray();
  }

  /** Two elements in units of their own sds have a sum whose variance is 2 + 2ρ. */
  private void addCovariance(double[] variance, Layer a, double[] sdA, Layer b, double[] sdB) {
    record Pair(int a, int b) {}
    int[] shared =
        IntStream.range(0, cells).filter(cell -> Math.abs(sdA[cell] * sdB[cell]) > 0).toArray();
    if (shared.length == 0) {
      return;
    }
    Map<Pair, Integer> positions = new LinkedHashMap<>();
    int[] pairOf =
        Arrays.stream(shared)
            .map(
                cell ->
                    positions.computeIfAbsent(
                        new Pair(a.basis()[cell], b.basis()[cell]), pair -> positions.size()))
            .toArray();
    Expression sums =
        Expressions.add(
            standardised(a, positions.keySet().stream().mapToInt(Pair::a).toArray()),
            standardised(b, positions.keySet().stream().mapToInt(Pair::b).toArray()));
    double[] sd = distribution.apply(sums).sd();
    for (int i = 0; i < shared.length; i++) {
      double correlation = Math.min(1, sd[pairOf[i]] * sd[pairOf[i]] / 2 - 1);
      variance[shared[i]] += 2 * correlation * sdA[shared[i]] * sdB[shared[i]];
    }
  }

  private Expression standardised(Layer layer, int[] elements) {
    double[] sd = distribution.apply(layer.source()).sd();
    return Expressions.product(
        SparseMatrix.ofRows(
            elements.length, sd.length, (row, i) -> row.add(elements[i], 1 / sd[elements[i]])),
        layer.source());
  }
}
