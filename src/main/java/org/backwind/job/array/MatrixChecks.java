package org.backwind.job.array;

import static org.backwind.job.document.Wording.number;

import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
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

  /** Takes each value that is not plain, with its position in C order. */
  private interface Suspects {
    void accept(long position, double value);
  }

  private MatrixChecks() {}

  /** Refuses NaN, infinity and a code for a missing value. */
  public static void finite(Field field, MatrixSource matrix) {
    String fingerprint = matrix.fingerprint();
    if (!field.reading().thorough() || (fingerprint != null && FINITE.contains(fingerprint))) {
      return;
    }
    LongAccumulator first = new LongAccumulator(Math::min, Long.MAX_VALUE);
    LongAdder count = new LongAdder();
    MissingCodes codes = new MissingCodes();
    Suspects found =
        (position, value) -> {
          if (Double.isFinite(value)) {
            codes.add(position, value);
          } else {
            first.accumulate(position);
            count.increment();
          }
        };
    if (matrix instanceof SparseMatrix sparse) {
      scan(sparse, found);
    } else {
      scanDense(matrix, found);
    }
    if (count.sum() > 0) {
      throw field.fault(
          "is %s%s, but must be finite"
              .formatted(describe(matrix, first.get()), Range.others(count.sum() - 1)));
    }
    codes.refuse(field, position -> describe(matrix, position));
    if (fingerprint != null && !codes.found()) {
      FINITE.add(fingerprint);
    }
  }

  private static String describe(MatrixSource matrix, long position) {
    int row = (int) (position / matrix.columns());
    int column = (int) (position % matrix.columns());
    double[] values = new double[matrix.columns()];
    matrix.read(row, 1, values);
    return "%s at row %d, column %d".formatted(number(values[column]), row, column);
  }

  private static void scanDense(MatrixSource matrix, Suspects found) {
    int columns = matrix.columns();
    RowBlocks.forEach(
        matrix,
        0,
        matrix.rows(),
        (row, rows, block) -> {
          for (int i = 0; i < rows * columns; i++) {
            if (!MissingCodes.isPlain(block[i])) {
              found.accept((long) row * columns + i, block[i]);
            }
          }
        });
  }

  private static void scan(SparseMatrix matrix, Suspects found) {
    for (int row = 0; row < matrix.rows(); row++) {
      for (int entry = matrix.start(row); entry < matrix.start(row + 1); entry++) {
        if (!MissingCodes.isPlain(matrix.value(entry))) {
          found.accept((long) row * matrix.columns() + matrix.column(entry), matrix.value(entry));
        }
      }
    }
  }
}
