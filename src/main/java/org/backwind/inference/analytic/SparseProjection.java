package org.backwind.inference.analytic;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Products;
import org.backwind.linalg.SparseBuilder;
import org.backwind.linalg.SparseMatrix;
import org.backwind.linalg.SparseRow;

/**
 * For independent elements of which each is seen by few rows. Both products then take only the
 * pairs of entries that share a column.
 */
final class SparseProjection implements Projection {
  private static final int ROWS_PER_TASK = 64;

  private final BlockPrior prior;

  /** J·D, where D holds the sds, and its transpose. */
  private final SparseMatrix rows;

  private final SparseMatrix columns;

  SparseProjection(Stack readings, BlockPrior prior, int[] elements) {
    this.prior = prior;
    double[] sd = new double[prior.size()];
    Arrays.stream(elements).forEach(j -> sd[j] = prior.sd(j));
    SparseBuilder builder = new SparseBuilder(readings.size());
    inOrder(
        readings,
        row -> {
          for (int entry = 0; entry < row.size(); entry++) {
            builder.add(row.column(entry), row.value(entry) * sd[row.column(entry)]);
          }
          builder.endRow();
        });
    rows = builder.build(prior.size());
    columns = rows.transpose();
  }

  /** It takes a pass over J, unless J is too full for this projection to be the cheapest. */
  static double flops(Stack readings, int[] elements) {
    if (Products.SPARSE_PENALTY * readings.entries() > (double) readings.size() * elements.length) {
      return Double.POSITIVE_INFINITY;
    }
    int[] seen = new int[readings.width()];
    inOrder(
        readings,
        row -> IntStream.range(0, row.size()).forEach(entry -> seen[row.column(entry)]++));
    return 4.0
        * Products.SPARSE_PENALTY
        * Arrays.stream(elements).mapToDouble(j -> seen[j] * (seen[j] + 8.0)).sum();
  }

  private static void inOrder(Stack readings, Consumer<SparseRow> visitor) {
    for (Readings part : readings.parts()) {
      part.design().slope().forEachRow(0, part.size(), (i, row, constant) -> visitor.accept(row));
    }
  }

  @Override
  public void addSignalCovariance(Matrix sum, DoubleConsumer progress) {
    forEachRow(
        sum,
        progress,
        (row, i) -> {
          rows.addRowOfProduct(i, columns, row);
          sum.putRow(i, row);
        });
  }

  private static void forEachRow(
      Matrix matrix, DoubleConsumer progress, ObjIntConsumer<double[]> task) {
    Parallel.forRanges(
        matrix.rows(),
        ROWS_PER_TASK,
        (from, to) -> {
          progress.accept((double) from / matrix.rows());
          double[] row = new double[matrix.columns()];
          for (int i = from; i < to; i++) {
            matrix.getRow(i, row);
            task.accept(row, i);
          }
        });
  }

  @Override
  public void addExplainedVariance(Matrix precision, double[] sum, DoubleConsumer progress) {
    // Each entry's term: its value times the product of its column with its row of P.
    double[] terms = new double[rows.entries()];
    forEachRow(
        precision,
        progress,
        (row, i) -> {
          for (int entry = rows.start(i); entry < rows.start(i + 1); entry++) {
            terms[entry] = rows.value(entry) * columns.dot(rows.column(entry), row);
          }
        });
    for (int entry = 0; entry < terms.length; entry++) {
      double sd = prior.sd(rows.column(entry));
      sum[rows.column(entry)] += sd * sd * terms[entry];
    }
  }
}
