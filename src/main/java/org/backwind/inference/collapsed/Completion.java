package org.backwind.inference.collapsed;

import java.util.SplittableRandom;
import org.backwind.inference.Draws;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.Parallel;
import org.backwind.linalg.Tiled;
import org.backwind.linalg.Workspace;
import org.backwind.model.gaussian.Normals;

/** Fills in the state of some draws, exactly, given their hyperparameters. */
record Completion(Columns columns, Form form, MarginalLikelihood likelihood, Draws draws) {
  private static final int MOST_DRAWS_PER_TASK = 256;
  private static final int VALUES_PER_TASK = 1 << 21;

  /** A correlation's root is read once for the draws of so many tasks. */
  private static final int TASKS_PER_BATCH = 6;

  void fill(long seed) {
    int width = columns.layout().size();
    int each = Math.max(1, Math.min(MOST_DRAWS_PER_TASK, VALUES_PER_TASK / width));
    long[] seeds = new SplittableRandom(seed).longs(Tiled.pieces(draws.count(), each)).toArray();
    Matrix buffer = Matrix.zeros(Math.min(draws.count(), TASKS_PER_BATCH * each), width);
    for (int done = 0; done < draws.count(); done += buffer.rows()) {
      int first = done;
      Matrix batch = buffer.rows(0, Math.min(buffer.rows(), draws.count() - first));
      Parallel.forRanges(
          batch.rows(),
          each,
          (from, to) ->
              Workspace.run(
                  () ->
                      drawScores(
                          first + from, batch.rows(from, to), seeds[(first + from) / each])));
      columns.parts().stream()
          .filter(Part::lengthsKnown)
          .forEach(part -> part.root().get().apply(columns.of(part, batch)));
      Parallel.forRanges(
          batch.rows(), each, (from, to) -> store(first + from, batch.rows(from, to)));
    }
  }

  /** Draws the z of each part, for the draws from {@code first} on. */
  private void drawScores(int first, Matrix rows, long seed) {
    Point point = new Point(likelihood, draws);
    Form.Evaluator evaluator = form.evaluator();
    evaluator.draw(
        point.inputs(),
        k -> {
          Parallel.checkCancelled();
          if (!Double.isFinite(likelihood.evaluate(evaluator, point.at(first + k)))) {
            throw new IllegalStateException("a draw of the hyperparameters has no density");
          }
        },
        Normals.of(seed),
        rows.columns(0, columns.unknowns()));
  }

  /** Applies what is left of each part's prior: a root that varies, the sds and the means. */
  private void store(int first, Matrix rows) {
    Point point = new Point(likelihood, draws);
    double[] e = new double[rows.columns()];
    for (int k = 0; k < rows.rows(); k++) {
      Parallel.checkCancelled();
      Inputs inputs = point.at(first + k);
      Matrix row = rows.rows(k, k + 1);
      for (Part part : columns.parts()) {
        if (!part.lengthsKnown()) {
          part.withRoot(inputs.each(part.lengths()), root -> root.apply(columns.of(part, row)));
        }
      }
      row.getRow(0, e);
      int unknowns = columns.unknowns();
      System.arraycopy(inputs.of(columns.tail()), 0, e, unknowns, e.length - unknowns);
      for (Part part : columns.parts()) {
        double[] scale = inputs.of(part.scale());
        double[] shape = part.shape();
        for (int i = 0, j = columns.offset(part); i < shape.length; i++, j++) {
          e[j] *= shape[i] * scale[scale.length == 1 ? 0 : i];
        }
      }
      double[] x = columns.state().at(e);
      for (Part part : columns.parts()) {
        double[] values = draws.of(part.variable().name());
        System.arraycopy(x, columns.offset(part), values, (first + k) * part.size(), part.size());
      }
    }
  }
}
