package org.backwind.job.array;

import static org.backwind.job.document.Wording.number;

import java.util.Arrays;
import java.util.List;
import org.backwind.job.document.Field;
import org.backwind.linalg.Cholesky;
import org.backwind.linalg.Matrix;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.RowBlocks;
import org.backwind.linalg.Workspace;
import org.jspecify.annotations.Nullable;

/**
 * A covariance or a correlation matrix, in the order of a frame.
 *
 * @param sd the roots of its diagonal
 */
public record Covariance(Field field, MatrixSource matrix, double[] sd) {
  /** What single precision can lose of a correlation, with room to spare. */
  private static final double ROUNDING = 1e-6;

  /** Reads an array that must be square, or a single number. */
  public static JobArray square(Field field) {
    JobArray array = ArrayReader.read(field);
    List<Axis> axes = array.axes();
    if (array.size() != 1 && (array.rank() != 2 || axes.get(0).size() != axes.get(1).size())) {
      throw field.fault("must be a square matrix, and is " + Axis.describe(axes));
    }
    return array;
  }

  /** Fits a square array to a frame, and refuses one that is not positive semidefinite. */
  public static Covariance of(JobArray square, Frame frame, @Nullable String units) {
    return of(square, frame, units, Range.POSITIVE);
  }

  /** The same, but an element may have no variance. */
  public static Covariance ofPrior(JobArray square, Frame frame, @Nullable String units) {
    return of(square, frame, units, Range.NOT_NEGATIVE);
  }

  private static Covariance of(
      JobArray square, Frame frame, @Nullable String units, Range variance) {
    Field field = square.field();
    frame.requireSize(field, square.matrix().rows(), "row");
    field.reading().claimValues(field, square.size());
    int[] rows = frame.join(field, field.path(), square.rowAxes());
    boolean labelled = square.rank() == 2 && square.axes().get(1).labelled();
    int[] columns = labelled ? frame.order(field, square.columnAxes()) : rows;
    if (labelled && !square.axes().get(0).labelled()) {
      rows = columns;
    }
    MatrixChecks.finite(field, square.matrix());
    double factor = Units.factor(field, square.units(), units, 2);
    MatrixSource matrix = Matrices.scale(Matrices.pick(square.matrix(), rows, columns), factor);
    double[] variances = diagonal(matrix);
    variance.check(
        predicate -> field.report("has a diagonal that " + predicate),
        variances,
        "row",
        i -> false);
    Covariance covariance =
        new Covariance(field, matrix, Arrays.stream(variances).map(Math::sqrt).toArray());
    if (field.reading().thorough()) {
      covariance.checkSemidefinite();
    }
    return covariance;
  }

  private static double[] diagonal(MatrixSource matrix) {
    int n = matrix.rows();
    double[] diagonal = new double[n];
    RowBlocks.forEach(
        matrix,
        0,
        n,
        (first, count, block) -> {
          for (int i = 0; i < count; i++) {
            diagonal[first + i] = block[i * n + first + i];
          }
        });
    return diagonal;
  }

  public MatrixSource correlation() {
    return Matrices.correlation(matrix, sd);
  }

  /** The matrix, which must be a correlation already. */
  public MatrixSource asCorrelation() {
    for (int i = 0; i < sd.length; i++) {
      if (Math.abs(sd[i] - 1) > ROUNDING) {
        throw field.fault(
            "is %s at row %d, column %d, but a correlation has ones on its diagonal"
                .formatted(number(sd[i] * sd[i]), i, i));
      }
    }
    return correlation();
  }

  private void checkSemidefinite() {
    int n = sd.length;
    Workspace.run(
        () -> {
          Matrix correlation = Matrix.of(correlation());
          checkPairs(correlation);
          // Rounding each entry moves the eigenvalues by about √n times as much.
          for (int i = 0; i < n; i++) {
            correlation.add(i, i, ROUNDING / 4 * Math.sqrt(n));
          }
          if (!Cholesky.factor(correlation)) {
            throw field.fault(
                "is not positive semidefinite: it gives some combination of the elements"
                    + " a negative variance");
          }
        });
  }

  private void checkPairs(Matrix correlation) {
    for (int i = 0; i < sd.length; i++) {
      double[] row = correlation.getRow(i);
      for (int j = 0; j < i; j++) {
        double mirrored = correlation.get(j, i);
        String entry =
            Math.abs(row[j] - mirrored) > ROUNDING
                ? "is not symmetric"
                : Math.abs(row[j]) > 1 + ROUNDING ? "is not positive semidefinite" : null;
        if (entry != null) {
          throw field.fault(
              ("%s: it is %s at row %d, column %d and %s at row %d, column %d, with %s"
                      + " and %s on the diagonal")
                  .formatted(
                      entry,
                      number(row[j] * sd[i] * sd[j]),
                      i,
                      j,
                      number(mirrored * sd[i] * sd[j]),
                      j,
                      i,
                      number(sd[i] * sd[i]),
                      number(sd[j] * sd[j])));
        }
      }
    }
  }
}
