package org.backwind.job.array;

import static org.backwind.job.document.Wording.number;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import org.backwind.job.document.Field;
import org.backwind.linalg.MatrixSource;
import org.backwind.linalg.RowBlocks;
import org.backwind.linalg.SparseMatrix;

/** The checks that read the whole of a matrix. They are made on submission only. */
public final class MatrixChecks {
  /** The fingerprints of matrices found finite, so that an ensemble scans its files once. */
  private static final Set<String> FINITE =
      Collections.newSetFromMap(
          Caffeine.newBuilder().maximumSize(4096).<String, Boolean>build().asMap());

  private MatrixChecks() {}

  public static void finite(Field field, MatrixSource matrix) {
    String fingerprint = matrix.fingerprint();
    if (!field.reading().thorough() || (fingerprint != null && FINITE.contains(fingerprint))) {
      return;
    }
    int columns = matrix.columns();
    LongAccumulator first = new LongAccumulator(Math::min, Long.MAX_VALUE);
    LongAdder count = new LongAdder();
    LongConsumer found =
        position -> {
          first.accumulate(position);
          count.increment();
        };
    if (matrix instanceof SparseMatrix sparse) {
      scan(sparse, found);
    } else {
      scanDense(matrix, found);
    }
    if (count.sum() > 0) {
      int row = (int) (first.get() / columns);
      int column = (int) (first.get() % columns);
      double[] values = new double[columns];
      matrix.read(row, 1, values);
      throw field.fault(
          "is %s at row %d, column %d%s, but must be finite"
              .formatted(number(values[column]), row, column, Range.others(count.sum() - 1)));
    }
    if (fingerprint != null) {
      FINITE.add(fingerprint);
    }
  }

  private static void scanDense(MatrixSource matrix, LongConsumer found) {
    int columns = matrix.columns();
    RowBlocks.forEach(
        matrix,
        0,
        matrix.rows(),
        (row, rows, block) -> {
          for (int i = 0; i < rows * columns; i++) {
            if (!Double.isFinite(block[i])) {
              found.accept((long) row * columns + i);
            }
          }
        });
  }

  private static void scan(SparseMatrix matrix, LongConsumer found) {
    for (int row = 0; row < matrix.rows(); row++) {
      for (int entry = matrix.start(row); entry < matrix.start(row + 1); entry++) {
        if (!Double.isFinite(matrix.value(entry))) {
          found.accept((long) row * matrix.columns() + matrix.column(entry));
        }
      }
    }
  }
}
